// Pillow's weighting of colours by alpha, in place and bit for bit. An image is
// contiguous and has 2 or 4 channels, of which the last is alpha.

#ifndef HEADRACE_KERNELS_COLOR_ALPHA_H_
#define HEADRACE_KERNELS_COLOR_ALPHA_H_

#include <cstdint>

namespace headrace {

void MultiplyByAlpha(uint8_t* planes, int64_t channels, int64_t pixels);

// Saturates, and leaves alone a pixel whose alpha is 0.
void DivideByAlpha(uint8_t* image, int64_t channels, int64_t pixels,
                   bool channels_last);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_ALPHA_H_
