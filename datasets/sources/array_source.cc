// Fields whose samples are arrays, in memory or in npy files.

#include <algorithm>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/sources/array_adapter.h"
#include "headrace/datasets/sources/offsets.h"
#include "headrace/datasets/stacked_rows.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

using internal::ArrayAdapter;
using internal::IsCoordinates;
using internal::OfSample;

class MemorySource final : public FieldSource {
 public:
  // `as_they_are` has the rows, if they need no adapter.
  MemorySource(ArrayRows rows, ArrayAdapter adapter,
               std::optional<internal::StackedRows> as_they_are)
      : FieldSource(adapter.info(), rows.size()),
        rows_(std::move(rows)),
        adapter_(std::move(adapter)),
        as_they_are_(std::move(as_they_are)) {}

  absl::Span<const std::byte> Prefetch(int64_t index) const override {
    return as_they_are_ ? as_they_are_->Head(index)
                        : absl::Span<const std::byte>();
  }

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    if (as_they_are_) {
      slot.Show((*as_they_are_)[index]);
      return absl::OkStatus();
    }
    const absl::Status status =
        adapter_.Show(rows_[index], /*copies=*/false, slot);
    return status.ok() ? status
                       : OfSample(status, absl::StrCat("sample ", index));
  }

  // The digest covers shapes, and the values of small arrays.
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
  const ArrayAdapter adapter_;
  const std::optional<internal::StackedRows> as_they_are_;
};

class Integers final : public FieldSource {
 public:
  Integers(const FieldInfo& info, int64_t count,
           std::function<int64_t(int64_t)> value_of)
      : FieldSource(info, count), value_of_(std::move(value_of)) {}

  absl::Status Read(int64_t index, const Tensor& /*file*/,
                    SampleSlot& slot) const override {
    slot.SetInteger(value_of_(index));
    return absl::OkStatus();
  }

  // The digest is that of the same numbers in an array.
  uint64_t Fingerprint() const override {
    Digest digest;
    for (int64_t i = 0; i < size(); i += internal::FingerprintStride(size())) {
      const int64_t value = value_of_(i);
      digest.Add(int64_t{1}).Add(&value, sizeof value);
    }
    return digest.value();
  }

 private:
  const std::function<int64_t(int64_t)> value_of_;
};

class NpyFiles final : public FieldSource {
 public:
  NpyFiles(FileListPtr files, ArrayAdapter adapter)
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
  const ArrayAdapter adapter_;
};

absl::StatusOr<FieldSourcePtr> InMemory(ArrayRows rows, FieldInfo like,
                                        const MaskOptions& masks,
                                        std::optional<AxisOrder> layout,
                                        std::optional<bool> has_alpha = {}) {
  ABSL_RETURN_IF_ERROR(rows.Check());
  const bool converts =
      IsCoordinates(like.role) || (like.role == Role::kMask && masks.dtype);
  ABSL_ASSIGN_OR_RETURN(auto common, rows.Describe(converts));
  ABSL_ASSIGN_OR_RETURN(
      ArrayAdapter adapter,
      ArrayAdapter::Create(std::move(like), common.first,
                           std::move(common.second), masks, layout));
  adapter.set_has_alpha(has_alpha);
  std::optional<internal::StackedRows> as_they_are;
  if (rows.size() > 0) {
    ABSL_ASSIGN_OR_RETURN(const SampleView first, adapter.ViewOf(rows[0]));
    if (rows.stacked() != nullptr && first.spec.size() > 0 &&
        !adapter.info().has_places())
      as_they_are.emplace(*rows.stacked(), first);
  }
  return std::make_shared<MemorySource>(std::move(rows), std::move(adapter),
                                        std::move(as_they_are));
}

}  // namespace

absl::StatusOr<FieldSourcePtr> ImageSource(ArrayRows images,
                                           std::optional<AxisOrder> layout,
                                           std::optional<bool> has_alpha) {
  return InMemory(std::move(images), {.role = Role::kImage}, {}, layout,
                  has_alpha);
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

FieldSourcePtr IntegerSource(int64_t count,
                             std::function<int64_t(int64_t)> value_of) {
  const FieldInfo info = {.dtype = DType::kInt64};
  return std::make_shared<Integers>(info, count, std::move(value_of));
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
  ABSL_ASSIGN_OR_RETURN(ArrayAdapter adapter,
                        ArrayAdapter::Create(std::move(like), model->dtype(),
                                             std::move(shape), options, {}));
  return std::make_shared<NpyFiles>(std::move(files), std::move(adapter));
}

}  // namespace headrace
