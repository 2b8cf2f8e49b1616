#ifndef HEADRACE_KERNELS_COLOR_STRETCH_H_
#define HEADRACE_KERNELS_COLOR_STRETCH_H_

#include <cstdint>

namespace headrace {

// (x - low) / (high - low) in place, clipped to [0, 1]. It is 0 if the two are
// equal. NaN stays.
void Stretch(double low, double high, int64_t count, double* values);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_STRETCH_H_
