#ifndef HEADRACE_KERNELS_TRANSPOSE_STRIDED_H_
#define HEADRACE_KERNELS_TRANSPOSE_STRIDED_H_

#include <cstddef>

#include "headrace/core/shape.h"
#include "headrace/core/tensor.h"

namespace headrace {

// Copies `from`, of any strides, to a part of a row-major array: `to` is its
// first element, and `to_strides` are the array's. The source and the
// destination share no element. Large copies use ParallelFor.
void CopyStrided(const Tensor& from, std::byte* to, Dims to_strides);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_TRANSPOSE_STRIDED_H_
