#include "headrace/kernels/color/alpha.h"

#include "headrace/kernels/color/color_rows.h"

namespace headrace {

void MultiplyByAlpha(uint8_t* planes, int64_t channels, int64_t pixels) {
  const uint8_t* alpha = planes + (channels - 1) * pixels;
  for (uint8_t* plane = planes; plane != alpha; plane += pixels)
    internal::GetColorLoops().multiply_plane(plane, alpha, pixels);
}

void DivideByAlpha(uint8_t* image, int64_t channels, int64_t pixels,
                   bool channels_last) {
  const internal::ColorLoops loops = internal::GetColorLoops();
  if (channels_last) return loops.divide_pixels(image, channels, pixels);
  const uint8_t* alpha = image + (channels - 1) * pixels;
  for (uint8_t* plane = image; plane != alpha; plane += pixels)
    loops.divide_plane(plane, alpha, pixels);
}

}  // namespace headrace
