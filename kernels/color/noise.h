#ifndef HEADRACE_KERNELS_COLOR_NOISE_H_
#define HEADRACE_KERNELS_COLOR_NOISE_H_

#include <cstdint>

#include "headrace/core/random.h"

namespace headrace {

// The bits of `count` calls of random.Normal(), several times as fast.
void DrawNormals(RandomStream& random, int64_t count, double* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_NOISE_H_
