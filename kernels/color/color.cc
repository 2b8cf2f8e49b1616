#include "headrace/kernels/color/color.h"

#include <algorithm>
#include <array>

#include "headrace/kernels/color/color_rows.h"

namespace headrace {
namespace {

// Calls `visit(first, count, luma)` for parts of the image that fit the L1
// cache.
template <class Visit>
void ForEachLuma(const ColorPlanes& image, const Visit& visit) {
  if (image.channels == 1) return visit(0, image.pixels, image.data);
  std::array<uint8_t, 4096> luma;
  for (int64_t first = 0; first < image.pixels; first += luma.size()) {
    const int64_t count = std::min(std::ssize(luma), image.pixels - first);
    internal::GetColorLoops().luma(image.data + first, image.pixels, count,
                                   luma.data());
    visit(first, count, luma.data());
  }
}

// Past 256 every value saturates anyway, and the clamp keeps products from
// overflowing.
float ToWeight(double factor) {
  return static_cast<float>(std::clamp(factor, -256.0, 256.0));
}

}  // namespace

void ScaleAbout(uint8_t base, const ColorPlanes& image, double factor,
                uint8_t* out) {
  internal::GetColorLoops().scale_about_level(
      base, image.data, ToWeight(factor), image.channels * image.pixels, out);
}

void ToGrayscale(const ColorPlanes& image, uint8_t* out) {
  ForEachLuma(image, [out](int64_t first, int64_t count, const uint8_t* luma) {
    std::copy_n(luma, count, out + first);
  });
}

uint8_t MeanLuma(const ColorPlanes& image) {
  int64_t sum = 0;
  ForEachLuma(image, [&sum](int64_t, int64_t count, const uint8_t* luma) {
    sum += internal::GetColorLoops().sum(luma, count);
  });
  return static_cast<uint8_t>((2 * sum + image.pixels) / (2 * image.pixels));
}

void AdjustSaturation(const ColorPlanes& image, double factor, uint8_t* out) {
  ForEachLuma(image, [&](int64_t first, int64_t count, const uint8_t* luma) {
    for (int64_t c = 0, at = first; c < image.channels; ++c, at += image.pixels)
      internal::GetColorLoops().scale_about_plane(
          luma, image.data + at, ToWeight(factor), count, out + at);
  });
}

void AdjustAbout(const uint8_t* base, const ColorPlanes& image, double factor,
                 uint8_t* out) {
  internal::GetColorLoops().scale_about_plane(
      base, image.data, ToWeight(factor), image.channels * image.pixels, out);
}

void AdjustHue(const ColorPlanes& image, double turn, uint8_t* out) {
  if (image.channels == 1) return ToGrayscale(image, out);
  internal::GetColorLoops().turn_hue(image.data, image.pixels,
                                     static_cast<int>(turn * 255), out);
}

}  // namespace headrace
