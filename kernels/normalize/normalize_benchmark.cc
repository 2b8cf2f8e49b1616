#include <cstring>

#include "benchmark/benchmark.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/normalize/normalize.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

void NormalizeBatch(benchmark::State& state, DType in, DType out,
                    ImageLayout layout) {
  const SerialScope serial;
  const int64_t n = state.range(0);
  const Tensor images =
      test::Noise(in, layout == ImageLayout::kNHWC ? Shape{n, 224, 224, 3}
                                                   : Shape{n, 3, 224, 224});
  const NormalizeParams params = {.mean = {0.485, 0.456, 0.406},
                                  .std = {0.229, 0.224, 0.225},
                                  .layout = layout,
                                  .dtype = out};
  for (auto _ : state) benchmark::DoNotOptimize(Normalize(images, params));
  state.SetBytesProcessed(state.iterations() * images.size() * SizeOf(out));
}

void PlainCopy(benchmark::State& state) {
  const Tensor in = test::Noise(
      DType::kFloat32, {state.range(0), 3, state.range(1), state.range(1)});
  const Tensor out = test::Noise(DType::kFloat32, in.shape());
  for (auto _ : state) {
    std::memcpy(out.mutable_data(), in.data(), in.byte_size());
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * out.byte_size());
}

BENCHMARK(PlainCopy)->Args({1, 32})->Args({1, 224})->Args({64, 224});
BENCHMARK_CAPTURE(NormalizeBatch, bytes_nhwc, DType::kUInt8, DType::kFloat32,
                  ImageLayout::kNHWC)
    ->Arg(1)
    ->Arg(64);
BENCHMARK_CAPTURE(NormalizeBatch, bytes_nchw, DType::kUInt8, DType::kFloat32,
                  ImageLayout::kNCHW)
    ->Arg(1)
    ->Arg(64);
BENCHMARK_CAPTURE(NormalizeBatch, to_float16, DType::kUInt8, DType::kFloat16,
                  ImageLayout::kNHWC)
    ->Arg(1)
    ->Arg(64);
BENCHMARK_CAPTURE(NormalizeBatch, floats_nhwc, DType::kFloat32, DType::kFloat32,
                  ImageLayout::kNHWC)
    ->Arg(1)
    ->Arg(64);

}  // namespace
}  // namespace headrace
