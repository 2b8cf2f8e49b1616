#include "headrace/datasets/sources/array_adapter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "headrace/kernels/cast/cast.h"

namespace headrace::internal {

absl::StatusOr<ArrayAdapter> ArrayAdapter::Create(
    FieldInfo info, DType dtype, Shape shape, const MaskOptions& masks,
    std::optional<AxisOrder> layout) {
  ArrayAdapter adapter;
  info.dtype = IsCoordinates(info.role) ? DType::kFloat32 : dtype;
  if (IsCoordinates(info.role) && shape.size() == 1 && shape[0] <= 0) {
    shape.push_back(info.role == Role::kBoxes ? 4 : 0);
    if (info.role == Role::kKeypoints) shape.push_back(2);
  }
  if (info.role == Role::kImage && shape.size() == 2) {
    shape.insert(shape.begin(), 1);
  } else if (info.role == Role::kImage && shape.size() == 3 &&
             layout != AxisOrder::kChannelsFirst) {
    std::rotate(shape.begin(), shape.begin() + 2, shape.end());
  } else if (info.role == Role::kMask) {
    info.fill = masks.fill;
    info.dtype = masks.dtype.value_or(dtype);
    ABSL_ASSIGN_OR_RETURN(adapter.masks_,
                          MaskConverter::Create(masks, info.dtype));
  }
  info.shape = std::move(shape);
  ABSL_RETURN_IF_ERROR(CheckField(info, info.dtype, info.shape));
  adapter.info_ = std::move(info);
  adapter.layout_ = layout;
  return adapter;
}

absl::Status ArrayAdapter::Show(Tensor array, bool copies,
                                SampleSlot& slot) const {
  if (array.size() == 0 && !info_.shape.empty() && info_.shape[0] <= 0 &&
      (array.rank() != std::ssize(info_.shape) || !masks_))
    return slot.Allocate(NoObjects()).status();
  const bool casts = IsCoordinates(info_.role) && array.dtype() != info_.dtype;
  if (!casts && !masks_ && array.dtype() != info_.dtype)
    return DataLoss("it is ", NameOf(array.dtype()), ", but the others are ",
                    NameOf(info_.dtype));
  if (casts || copies || info_.role == Role::kBoxes) {
    const DType dtype = casts ? info_.dtype : array.dtype();
    ABSL_ASSIGN_OR_RETURN(std::byte * copy, slot.scratch().Allocate(
                                                array.size() * SizeOf(dtype)));
    ABSL_ASSIGN_OR_RETURN(Tensor own, Tensor::Wrap(copy, dtype, array.shape()));
    ABSL_RETURN_IF_ERROR(CastInto(array, {dtype}, own));
    array = std::move(own);
  }
  if (info_.role == Role::kBoxes &&
      !std::ranges::all_of(array.values<float>(),
                           [](float value) { return std::isfinite(value); }))
    return DataLoss("a box is not finite");
  ABSL_ASSIGN_OR_RETURN(SampleView view, ViewOf(array));
  if (masks_) {
    ABSL_ASSIGN_OR_RETURN(view, masks_->Convert(view, slot.scratch()));
  }
  slot.Show(view);
  return absl::OkStatus();
}

absl::StatusOr<SampleView> ArrayAdapter::ViewOf(const Tensor& array) const {
  if (info_.role != Role::kImage) return SampleView::Of(array);
  ABSL_ASSIGN_OR_RETURN(SampleView view, ImageView(array.dtype(), array.shape(),
                                                   array.strides(), layout_));
  view.data = array.data();
  view.has_alpha = has_alpha_;
  return view;
}

SampleSpec ArrayAdapter::NoObjects() const {
  SampleSpec spec = {info_.dtype, static_cast<int>(info_.shape.size())};
  for (int axis = 1; axis < spec.rank; ++axis)
    spec.dims[axis] = std::max<int64_t>(info_.shape[axis], 0);
  return spec;
}

absl::Status OfSample(const absl::Status& status, std::string_view name) {
  return absl::IsInvalidArgument(status) || absl::IsDataLoss(status)
             ? DataLoss(name, ": ", status.message())
             : status;
}

}  // namespace headrace::internal
