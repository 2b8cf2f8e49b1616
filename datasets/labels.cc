#include "headrace/datasets/labels.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "headrace/core/interrupt.h"

namespace headrace {

bool HasStackedLabels(const DatasetInfo& info) {
  return info.label && info.fields[*info.label].role == Role::kArray &&
         std::ranges::count(info.fields[*info.label].shape, kVaries) == 0;
}

absl::StatusOr<Tensor> ReadLabels(const Dataset& dataset) {
  const DatasetInfo& info = dataset.info();
  const FieldInfo& field = info.fields[*info.label];
  Shape shape = field.shape;
  shape.insert(shape.begin(), info.size);
  ABSL_ASSIGN_OR_RETURN(Tensor all, Tensor::Allocate(field.dtype, shape));
  SampleSlot slot;
  for (int64_t index = 0; index < info.size; ++index) {
    if (index % 256 == 0)
      ABSL_RETURN_IF_ERROR(internal::InterruptScope::Check());
    slot.Empty(info.fields.size());
    ABSL_RETURN_IF_ERROR(dataset.ReadField(index, *info.label, slot));
    const SampleView& label = slot.entries()[*info.label].view;
    if (label.spec.dtype != field.dtype ||
        label.spec.shape() != Dims(field.shape) ||
        (label.data == nullptr && label.spec.size() != 0)) {
      return DataLoss(dataset.SampleName(index), ": its label is ",
                      Describe(label.spec.dtype, label.spec.shape()), ", not ",
                      Describe(field.dtype, field.shape));
    }
    label.CopyTo(all.mutable_data() + index * label.spec.byte_size());
  }
  return all;
}

absl::StatusOr<Tensor> ReadClassLabels(const Dataset& dataset,
                                       std::string_view purpose) {
  const DatasetInfo& info = dataset.info();
  if (info.has_class_labels()) return ReadLabels(dataset);
  if (!info.label)
    return InvalidArgument(purpose,
                           " needs class labels, in a field named label");
  const FieldInfo& label = info.fields[*info.label];
  return InvalidArgument(purpose, " needs class labels, not ",
                         label.role == Role::kArray
                             ? Describe(label.dtype, label.shape)
                             : absl::StrCat("the role ", NameOf(label.role)));
}

namespace internal {

ClassLabels::ClassLabels(Tensor labels)
    : labels_(std::move(labels)), stride_(labels_.strides()[0]) {
  VisitDType(labels_.dtype(), [this]<class T>(T) {
    if constexpr (IsInteger(kDTypeOf<T>)) {
      widen_ = [](const std::byte* bytes) {
        T stored;
        std::memcpy(&stored, bytes, sizeof stored);
        return static_cast<int64_t>(stored);
      };
    }
  });
}

absl::Status ClassLabels::Check(int64_t least, int64_t classes) const {
  const bool may_wrap = labels_.dtype() == DType::kUInt64;
  if (classes == 0 && !may_wrap) return absl::OkStatus();
  for (int64_t index = 0; index < labels_.shape()[0]; ++index) {
    const int64_t label = (*this)(index);
    if (label < 0 && may_wrap) {
      return InvalidArgument("labels: sample ", index,
                             " has a label that int64 cannot hold");
    }
    if (classes > 0 && (label < least || label >= classes)) {
      return InvalidArgument("labels: sample ", index, " has label ", label,
                             ", but there are ", classes, " classes");
    }
  }
  return absl::OkStatus();
}

}  // namespace internal

}  // namespace headrace
