#ifndef HEADRACE_KERNELS_COLOR_MIX_H_
#define HEADRACE_KERNELS_COLOR_MIX_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace {

// values = other * (1 - share) + values * share, over `count` aligned elements
// of a float dtype. As in PyTorch, each product and the sum are rounded to that
// dtype.
void MixInto(DType dtype, std::byte* values, const std::byte* other,
             double share, int64_t count);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_MIX_H_
