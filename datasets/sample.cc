#include "headrace/datasets/sample.h"

#include <algorithm>

namespace headrace {

absl::StatusOr<SampleSpec> SampleSpec::Of(DType dtype, Dims shape) {
  if (shape.size() > kMaxSampleRank) {
    return InvalidArgument("a sample of shape ", FormatShape(shape),
                           " has more than the limit of ", kMaxSampleRank,
                           " axes");
  }
  ABSL_RETURN_IF_ERROR(CheckedByteSize(shape, SizeOf(dtype)).status());
  SampleSpec spec{dtype, static_cast<int>(shape.size())};
  std::ranges::copy(shape, spec.dims.begin());
  return spec;
}

absl::StatusOr<SampleView> SampleView::Of(const Tensor& tensor) {
  SampleView view;
  ABSL_ASSIGN_OR_RETURN(view.spec,
                        SampleSpec::Of(tensor.dtype(), tensor.shape()));
  view.data = tensor.data();
  std::ranges::copy(tensor.strides(), view.strides.begin());
  return view;
}

Tensor SampleView::AsTensor() const {
  return Tensor::Wrap(data, spec.dtype, spec.shape(),
                      {strides.data(), static_cast<size_t>(spec.rank)})
      .value();
}

}  // namespace headrace
