// One thread. BM_Copy is the baseline: a plain copy of the same input.

#include "benchmark/benchmark.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/pad/pad.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using enum PadMode;

const Shape kPlanes = {64, 3, 224, 224}, kPixels = {256, 32, 32, 3};

void BM_Pad(benchmark::State& state, DType dtype, const Shape& shape,
            const PerSide<int64_t>& widths, PadMode mode) {
  const SerialScope serial;
  const Tensor x = test::Noise(dtype, shape);
  const PadParams params = {.pad_width = widths, .mode = mode};
  for (auto _ : state) benchmark::DoNotOptimize(Pad(x, params).value());
  state.SetBytesProcessed(state.iterations() * x.byte_size());
}

void BM_Copy(benchmark::State& state, DType dtype, const Shape& shape) {
  BM_Pad(state, dtype, shape, 0, kConstant);
}

const PerSide<int64_t> kLastTwo = {{0, 0}, {0, 0}, {4, 4}, {4, 4}},
                       kMiddleTwo = {{0, 0}, {4, 4}, {4, 4}, {0, 0}};

BENCHMARK_CAPTURE(BM_Copy, planes, DType::kFloat32, kPlanes);
BENCHMARK_CAPTURE(BM_Pad, planes_constant, DType::kFloat32, kPlanes, kLastTwo,
                  kConstant);
BENCHMARK_CAPTURE(BM_Pad, planes_reflect, DType::kFloat32, kPlanes, kLastTwo,
                  kReflect);
BENCHMARK_CAPTURE(BM_Pad, planes_mean, DType::kFloat32, kPlanes, kLastTwo,
                  kMean);
BENCHMARK_CAPTURE(BM_Copy, pixels, DType::kUInt8, kPixels);
BENCHMARK_CAPTURE(BM_Pad, pixels_reflect, DType::kUInt8, kPixels, kMiddleTwo,
                  kReflect);
BENCHMARK_CAPTURE(BM_Pad, pixels_maximum, DType::kUInt8, kPixels, kMiddleTwo,
                  kMaximum);
BENCHMARK_CAPTURE(BM_Pad, median, DType::kFloat32, {1024, 1024}, 8, kMedian);
BENCHMARK_CAPTURE(BM_Pad, wide_ramp, DType::kFloat32, {256, 256}, 256,
                  kLinearRamp);
BENCHMARK_CAPTURE(BM_Pad, tiny, DType::kFloat32, {2, 3, 4}, 1, kReflect);

}  // namespace
}  // namespace headrace
