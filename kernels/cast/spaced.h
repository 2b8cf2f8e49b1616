#ifndef HEADRACE_KERNELS_CAST_SPACED_H_
#define HEADRACE_KERNELS_CAST_SPACED_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::internal {

// Converts `count` elements that lie `step` bytes apart, to contiguous ones.
using SpacedLoop = void (*)(const std::byte* in, int64_t step, std::byte* out,
                            int64_t count);

// Wide or widely spaced elements need a load each, so converting each as it is
// loaded beats gathering them for a vector loop. Returns null where gathering
// is faster, and for dtype pairs that static_cast does not convert as cast.h
// requires.
SpacedLoop FindSpacedLoop(DType from, int64_t step, DType to);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_CAST_SPACED_H_
