#include <cstdint>
#include <cstring>
#include <string>

#include "benchmark/benchmark.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/resize/resize.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

void ResizeRgb(benchmark::State& state, Interpolation interpolation) {
  const SerialScope serial;
  const Tensor image =
      test::Noise(DType::kUInt8, {state.range(0), state.range(1), 3});
  const ResizeParams params = {{state.range(2), state.range(3)}, interpolation};
  for (auto _ : state) benchmark::DoNotOptimize(Resize(image, params).value());
}

void Sizes(benchmark::Benchmark* b) {
  b->Args({375, 500, 256, 341})
      ->Args({160, 200, 224, 224})
      ->Args({1512, 2268, 256, 384})
      ->Args({32, 32, 64, 64})
      ->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(ResizeRgb, nearest, Interpolation::kNearest)->Apply(Sizes);
BENCHMARK_CAPTURE(ResizeRgb, bilinear, Interpolation::kBilinear)->Apply(Sizes);
BENCHMARK_CAPTURE(ResizeRgb, bicubic, Interpolation::kBicubic)->Apply(Sizes);
BENCHMARK_CAPTURE(ResizeRgb, lanczos, Interpolation::kLanczos)->Apply(Sizes);

void PlainCopy(benchmark::State& state) {
  const Tensor image =
      test::Noise(DType::kUInt8, {state.range(0), state.range(1), 3});
  std::string copy(image.size(), '\0');
  for (auto _ : state)
    benchmark::DoNotOptimize(
        std::memcpy(copy.data(), image.data(), copy.size()));
}
BENCHMARK(PlainCopy)->Apply(Sizes);

}  // namespace
}  // namespace headrace
