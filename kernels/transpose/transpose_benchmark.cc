// One thread. Each `copy` case is the baseline: a plain copy of the same bytes.

#include <cstdint>
#include <vector>

#include "benchmark/benchmark.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/transpose/transpose.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using enum DType;

void BM_Transpose(benchmark::State& state, DType dtype, const Shape& shape,
                  const std::vector<int64_t>& axes) {
  const SerialScope serial;
  const Tensor x = test::Noise(dtype, shape);
  const TransposeParams params = {.axes = axes};
  for (auto _ : state) benchmark::DoNotOptimize(Transpose(x, params).value());
  state.SetBytesProcessed(state.iterations() * x.byte_size());
}

BENCHMARK_CAPTURE(BM_Transpose, matrix_copy, kFloat32, {4096, 4096}, {0, 1});
BENCHMARK_CAPTURE(BM_Transpose, matrix, kFloat32, {4096, 4096}, {1, 0});
BENCHMARK_CAPTURE(BM_Transpose, odd_matrix, kFloat32, {4099, 4093}, {1, 0});
BENCHMARK_CAPTURE(BM_Transpose, small_matrix, kFloat32, {200, 200}, {1, 0});
BENCHMARK_CAPTURE(BM_Transpose, pixels_copy, kUInt8, {1080, 1920, 3},
                  {0, 1, 2});
BENCHMARK_CAPTURE(BM_Transpose, pixels_to_planes, kUInt8, {1080, 1920, 3},
                  {2, 0, 1});
BENCHMARK_CAPTURE(BM_Transpose, planes_to_pixels, kUInt8, {3, 1080, 1920},
                  {1, 2, 0});
BENCHMARK_CAPTURE(BM_Transpose, pixels_turned, kUInt8, {1080, 1920, 3},
                  {1, 0, 2});
BENCHMARK_CAPTURE(BM_Transpose, tiny_matrices, kFloat32, {200000, 3, 3},
                  {0, 2, 1});

}  // namespace
}  // namespace headrace
