#include "headrace/kernels/transpose/copy.h"

#include "headrace/kernels/transpose/strided.h"

namespace headrace {

absl::StatusOr<Tensor> Contiguous(const Tensor& tensor) {
  if (tensor.is_contiguous()) return tensor;
  ABSL_ASSIGN_OR_RETURN(Tensor copy,
                        Tensor::Allocate(tensor.dtype(), tensor.shape()));
  CopyStrided(tensor, copy.mutable_data(), copy.strides());
  return copy;
}

void CopyToRowMajor(const Tensor& tensor, std::byte* out) {
  CopyStrided(tensor, out,
              RowMajorStrides(tensor.shape(), tensor.element_size()));
}

}  // namespace headrace
