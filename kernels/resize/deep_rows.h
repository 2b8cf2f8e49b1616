#ifndef HEADRACE_KERNELS_RESIZE_DEEP_ROWS_H_
#define HEADRACE_KERNELS_RESIZE_DEEP_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::internal {

// The weighted sum of `rows` contiguous rows of `count` uint16 or float32,
// added in order in float64.
void WeighRows(DType dtype, const std::byte* in, const double* weights,
               int64_t rows, int64_t count, std::byte* out);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_DEEP_ROWS_H_
