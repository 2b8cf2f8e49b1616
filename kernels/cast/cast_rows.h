#ifndef HEADRACE_KERNELS_CAST_CAST_ROWS_H_
#define HEADRACE_KERNELS_CAST_CAST_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::internal {

inline constexpr int64_t kCastGroup = 32;

// Converts `count` elements, which is at least kCastGroup.
using CastLoop = void (*)(const std::byte* in, std::byte* out, int64_t count);

// Null for a pair that needs no loop, or that goes through a third dtype: a
// loop for each of the 225 pairs would take much longer to compile.
CastLoop FindCastLoop(DType from, DType to);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_CAST_CAST_ROWS_H_
