// Copies a tensor of any strides and alignment into row-major order. Large
// copies use ParallelFor.

#ifndef HEADRACE_KERNELS_TRANSPOSE_COPY_H_
#define HEADRACE_KERNELS_TRANSPOSE_COPY_H_

#include <cstddef>

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"

namespace headrace {

// `tensor` itself if it is contiguous, and otherwise a row-major copy.
absl::StatusOr<Tensor> Contiguous(const Tensor& tensor);

// Writes tensor.byte_size() bytes to `out`, which has any alignment and does
// not overlap the tensor.
void CopyToRowMajor(const Tensor& tensor, std::byte* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_TRANSPOSE_COPY_H_
