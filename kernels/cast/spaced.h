#ifndef HEADRACE_KERNELS_CAST_SPACED_H_
#define HEADRACE_KERNELS_CAST_SPACED_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::internal {

// Converts `count` elements that lie `step` bytes apart, to contiguous ones.
using SpacedLoop = void (*)(const std::byte* in, int64_t step, std::byte* out,
                            int64_t count);

// Wide or distant elements need a load each. Then converting each on the spot
// beats gathering them for a vector loop. Null where it does not, and for the
// pairs whose rule is not C++'s own.
SpacedLoop FindSpacedLoop(DType from, int64_t step, DType to);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_CAST_SPACED_H_
