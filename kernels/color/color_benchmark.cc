#include <algorithm>
#include <cstdint>
#include <vector>

#include "benchmark/benchmark.h"
#include "headrace/kernels/color/color.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

void Adjust(benchmark::State& state,
            void (*adjust)(const ColorPlanes&, double, uint8_t*)) {
  constexpr int64_t kPixels = int64_t{224} * 224;
  const Tensor image = test::Noise(DType::kUInt8, {3, kPixels});
  std::vector<uint8_t> out(image.size());
  for (auto _ : state) {
    adjust({image.values<uint8_t>().data(), 3, kPixels}, 0.4, out.data());
    benchmark::ClobberMemory();
  }
}

void PlainCopy(const ColorPlanes& image, double, uint8_t* out) {
  std::copy_n(image.data, image.channels * image.pixels, out);
}

void Brightness(const ColorPlanes& image, double factor, uint8_t* out) {
  ScaleAbout(0, image, factor, out);
}

void Contrast(const ColorPlanes& image, double factor, uint8_t* out) {
  ScaleAbout(MeanLuma(image), image, factor, out);
}

BENCHMARK_CAPTURE(Adjust, brightness, Brightness);
BENCHMARK_CAPTURE(Adjust, contrast, Contrast);
BENCHMARK_CAPTURE(Adjust, saturation, AdjustSaturation);
BENCHMARK_CAPTURE(Adjust, hue, AdjustHue);
BENCHMARK_CAPTURE(Adjust, plain_copy, PlainCopy);

}  // namespace
}  // namespace headrace
