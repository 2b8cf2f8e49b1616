// Pillow's colour adjustments, bit for bit, as torchvision calls them. An image
// is contiguous planes of bytes: one of grey, or three of red, green and blue.
// `out` has the same shape unless said otherwise, and does not overlap it.

#ifndef HEADRACE_KERNELS_COLOR_COLOR_H_
#define HEADRACE_KERNELS_COLOR_COLOR_H_

#include <cstdint>

namespace headrace {

struct ColorPlanes {
  const uint8_t* data = nullptr;
  int64_t channels = 0;
  int64_t pixels = 0;  // In each plane.
};

// One plane of ITU-R 601 luma.
void ToGrayscale(const ColorPlanes& image, uint8_t* out);

// To the nearest level. The image is not empty.
uint8_t MeanLuma(const ColorPlanes& image);

// Each gives base + factor * (image - base). The base is black for brightness,
// the mean luma for contrast, and each pixel's luma for saturation. A factor of
// 0 gives the base, and 1 changes nothing.
void ScaleAbout(uint8_t base, const ColorPlanes& image, double factor,
                uint8_t* out);
void AdjustSaturation(const ColorPlanes& image, double factor, uint8_t* out);

// The same about a base of the image's own shape.
void AdjustAbout(const uint8_t* base, const ColorPlanes& image, double factor,
                 uint8_t* out);

// Rotates the hue by `turn`, a fraction of the circle in [-0.5, 0.5]. It goes
// through 8-bit HSV, so even 0 changes some values.
void AdjustHue(const ColorPlanes& image, double turn, uint8_t* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_COLOR_H_
