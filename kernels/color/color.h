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

// Each moves the image away from a plain one by `factor`: from black, from its
// mean luma, and from its own luma. 0 gives that plain image, and 1 no change.
void AdjustBrightness(const ColorPlanes& image, double factor, uint8_t* out);
void AdjustContrast(const ColorPlanes& image, double factor, uint8_t* out);
void AdjustSaturation(const ColorPlanes& image, double factor, uint8_t* out);

// Turns the hue by a share of the circle, in [-0.5, 0.5]. It goes through 8-bit
// HSV, so even 0 changes some values.
void AdjustHue(const ColorPlanes& image, double turn, uint8_t* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_COLOR_H_
