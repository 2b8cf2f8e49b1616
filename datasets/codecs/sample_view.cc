#include "headrace/datasets/codecs/sample_view.h"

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

void SampleView::CopyTo(std::byte* out) const {
  const int64_t size = SizeOf(spec.dtype), count = spec.size();
  for (int64_t i = 0; i < count; ++i) {
    const std::byte* element = data;
    for (int64_t axis = spec.rank, rest = i; axis-- > 0;
         rest /= spec.dims[axis])
      element += rest % spec.dims[axis] * strides[axis];
    out = std::copy_n(element, size, out);
  }
}

absl::StatusOr<SampleView> internal::ImageView(
    DType dtype, Dims shape, Dims strides, std::optional<AxisOrder> layout) {
  if (shape.size() != 2 && shape.size() != 3) {
    return InvalidArgument("an image is [H,W,C] or [H,W], not ",
                           FormatShape(shape));
  }
  constexpr int64_t kMostChannels = 4;
  // A square of many bands is taken at its word.
  if (!layout && shape.size() == 3 && shape[2] > kMostChannels &&
      shape[0] < shape[2] &&
      (shape[0] <= kMostChannels || shape[0] != shape[1])) {
    return InvalidArgument(
        "an image is [H,W,C], but ", FormatShape(shape),
        " looks like [C,H,W]; state its layout with "
        "channels_first=True or False (in C++, an AxisOrder)");
  }
  const auto as_chw = [&](Dims axes,
                          int64_t one_channel) -> std::array<int64_t, 3> {
    if (axes.size() == 2) return {one_channel, axes[0], axes[1]};
    if (layout == AxisOrder::kChannelsFirst) return {axes[0], axes[1], axes[2]};
    return {axes[2], axes[0], axes[1]};
  };
  SampleView view;
  ABSL_ASSIGN_OR_RETURN(view.spec, SampleSpec::Of(dtype, as_chw(shape, 1)));
  if (!strides.empty())
    std::ranges::copy(as_chw(strides, 0), view.strides.begin());
  return view;
}

absl::StatusOr<SampleView> internal::ImageView(
    const Tensor& tensor, std::optional<AxisOrder> layout) {
  ABSL_ASSIGN_OR_RETURN(
      SampleView view,
      ImageView(tensor.dtype(), tensor.shape(), tensor.strides(), layout));
  view.data = tensor.data();
  return view;
}

}  // namespace headrace
