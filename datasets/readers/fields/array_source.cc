// Fields whose samples are arrays, in memory or in npy files.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/fields/mask_converter.h"
#include "headrace/datasets/readers/fields/offsets.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

bool IsCoordinates(Role role) {
  return role == Role::kBoxes || role == Role::kKeypoints;
}

// Makes arrays as users have them into a field of one role.
class Adapter {
 public:
  // `dtype` and `shape` are what the arrays have in common.
  static absl::StatusOr<Adapter> Create(FieldInfo info, DType dtype,
                                        Shape shape, const MaskOptions& masks,
                                        std::optional<AxisOrder> layout) {
    Adapter adapter;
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
                            internal::MaskConverter::Create(masks, info.dtype));
    }
    info.shape = std::move(shape);
    ABSL_RETURN_IF_ERROR(CheckField(info, info.dtype, info.shape));
    adapter.info_ = std::move(info);
    adapter.layout_ = layout;
    return adapter;
  }

  const FieldInfo& info() const { return info_; }

  // With `copies`, the sample does not depend on `array` afterwards.
  absl::Status Show(Tensor array, bool copies, SampleSlot& slot) const {
    if (array.size() == 0 && !info_.shape.empty() && info_.shape[0] <= 0 &&
        (array.rank() != std::ssize(info_.shape) || !masks_))
      return slot.Allocate(NoObjects()).status();
    const bool casts =
        IsCoordinates(info_.role) && array.dtype() != info_.dtype;
    if (!casts && !masks_ && array.dtype() != info_.dtype)
      return DataLoss("it is ", NameOf(array.dtype()), ", but the others are ",
                      NameOf(info_.dtype));
    if (casts || copies || info_.role == Role::kBoxes) {
      const DType dtype = casts ? info_.dtype : array.dtype();
      ABSL_ASSIGN_OR_RETURN(
          std::byte * copy,
          slot.scratch().Allocate(array.size() * SizeOf(dtype)));
      ABSL_ASSIGN_OR_RETURN(Tensor own,
                            Tensor::Wrap(copy, dtype, array.shape()));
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

  absl::StatusOr<SampleView> ViewOf(const Tensor& array) const {
    if (info_.role != Role::kImage) return SampleView::Of(array);
    ABSL_ASSIGN_OR_RETURN(SampleView view,
                          internal::ImageView(array.dtype(), array.shape(),
                                              array.strides(), layout_));
    view.data = array.data();
    return view;
  }

 private:
  SampleSpec NoObjects() const {
    SampleSpec spec = {info_.dtype, static_cast<int>(info_.shape.size())};
    for (int axis = 1; axis < spec.rank; ++axis)
      spec.dims[axis] = std::max<int64_t>(info_.shape[axis], 0);
    return spec;
  }

  FieldInfo info_;
  std::optional<internal::MaskConverter> masks_;
  std::optional<AxisOrder> layout_;
};

// What is wrong with an array is the fault of its sample.
absl::Status OfSample(const absl::Status& status, std::string_view name) {
  return absl::IsInvalidArgument(status) || absl::IsDataLoss(status)
             ? DataLoss(name, ": ", status.message())
             : status;
}

class MemorySource final : public FieldSource {
 public:
  MemorySource(ArrayRows rows, Adapter adapter)
      : FieldSource(adapter.info(), rows.size()),
        rows_(std::move(rows)),
        adapter_(std::move(adapter)) {}

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    const absl::Status status =
        adapter_.Show(rows_[index], /*copies=*/false, slot);
    return status.ok() ? status
                       : OfSample(status, absl::StrCat("sample ", index));
  }

  // Of shapes, and of the values of small arrays.
  uint64_t Fingerprint() const override {
    constexpr int64_t kSmall = 4096;
    Digest digest;
    std::vector<std::byte> bytes(kSmall);
    for (int64_t i = 0; i < size(); i += internal::FingerprintStride(size())) {
      const Tensor row = rows_[i];
      digest.Add(row.size());
      if (row.byte_size() > kSmall) continue;
      CopyToRowMajor(row, bytes.data());
      digest.Add(bytes.data(), row.byte_size());
    }
    return digest.value();
  }

  const Tensor* stacked() const override { return rows_.stacked(); }

 private:
  const ArrayRows rows_;
  const Adapter adapter_;
};

class NpyFiles final : public FieldSource {
 public:
  NpyFiles(FileListPtr files, Adapter adapter)
      : FieldSource(adapter.info(), std::move(files)),
        adapter_(std::move(adapter)) {}

  absl::Status Read(int64_t index, const Tensor& file,
                    SampleSlot& slot) const override {
    const std::string name = files()->Name(index);
    ABSL_ASSIGN_OR_RETURN(Tensor array, ReadNpy(InputFile(name, file)));
    return OfSample(adapter_.Show(std::move(array), /*copies=*/true, slot),
                    name);
  }

 private:
  const Adapter adapter_;
};

absl::StatusOr<FieldSourcePtr> InMemory(ArrayRows rows, FieldInfo like,
                                        const MaskOptions& masks,
                                        std::optional<AxisOrder> layout) {
  ABSL_RETURN_IF_ERROR(rows.Check());
  const bool converts =
      IsCoordinates(like.role) || (like.role == Role::kMask && masks.dtype);
  ABSL_ASSIGN_OR_RETURN(auto common, rows.Describe(converts));
  ABSL_ASSIGN_OR_RETURN(
      Adapter adapter,
      Adapter::Create(std::move(like), common.first, std::move(common.second),
                      masks, layout));
  if (rows.size() > 0) ABSL_RETURN_IF_ERROR(adapter.ViewOf(rows[0]).status());
  return std::make_shared<MemorySource>(std::move(rows), std::move(adapter));
}

}  // namespace

absl::StatusOr<FieldSourcePtr> ImageSource(ArrayRows images,
                                           std::optional<AxisOrder> layout) {
  return InMemory(std::move(images), {.role = Role::kImage}, {}, layout);
}

absl::StatusOr<FieldSourcePtr> MaskSource(ArrayRows masks,
                                          const MaskOptions& options) {
  return InMemory(std::move(masks), {.role = Role::kMask}, options, {});
}

absl::StatusOr<FieldSourcePtr> ArraySource(ArrayRows rows, FieldInfo like) {
  if (like.role == Role::kText) return InvalidArgument("text is no array");
  const MaskOptions masks = {like.fill};
  return InMemory(std::move(rows), std::move(like), masks, {});
}

absl::StatusOr<FieldSourcePtr> NpySource(FileListPtr files, FieldInfo like,
                                         const MaskOptions& masks) {
  // Some files may be bad, or have no elements to show a shape.
  constexpr int64_t kMostTries = 64;
  absl::StatusOr<Tensor> model = InvalidArgument("there are no samples");
  for (int64_t i = 0; i < std::min(files->size(), kMostTries); ++i) {
    absl::StatusOr<Tensor> array = files->Fetch(i);
    if (array.ok()) array = ReadNpy(InputFile(files->Name(i), *array));
    if (i == 0 || array.ok()) model = std::move(array);
    if (model.ok() && model->size() != 0) break;
  }
  ABSL_RETURN_IF_ERROR(model.status());
  Shape shape(model->rank(), kVaries);
  const bool has_fixed_end = IsCoordinates(like.role) ||
                             (like.role == Role::kImage && shape.size() == 3);
  if (has_fixed_end && !shape.empty()) shape.back() = model->shape().back();
  MaskOptions options = masks;
  options.dtype = masks.dtype.value_or(DType::kUInt8);
  ABSL_ASSIGN_OR_RETURN(Adapter adapter,
                        Adapter::Create(std::move(like), model->dtype(),
                                        std::move(shape), options, {}));
  return std::make_shared<NpyFiles>(std::move(files), std::move(adapter));
}

}  // namespace headrace
