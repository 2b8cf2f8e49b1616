#ifndef HEADRACE_KERNELS_CAST_ELEMENTS_H_
#define HEADRACE_KERNELS_CAST_ELEMENTS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace {

// Converts `count` contiguous elements by the rules in cast.h, on the calling
// thread and without allocating. `in` and `out` have any alignment, and do not
// overlap.
void CastElements(DType from, const std::byte* in, DType to, std::byte* out,
                  int64_t count);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_CAST_ELEMENTS_H_
