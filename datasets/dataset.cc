#include "headrace/datasets/dataset.h"

#include <algorithm>
#include <utility>
#include "headrace/core/digest.h"

namespace headrace {

absl::StatusOr<std::byte*> SampleSlot::Allocate(const SampleSpec& spec) {
  ABSL_ASSIGN_OR_RETURN(const int64_t bytes,
                        CheckedByteSize(spec.shape(), SizeOf(spec.dtype)));
  ABSL_ASSIGN_OR_RETURN(std::byte * data, scratch_.Allocate(bytes));
  Show(SampleView::RowMajor(spec, data));
  return data;
}

void SampleSlot::Empty(size_t fields) {
  if (entries_.size() < fields) entries_.resize(fields);
  for (internal::SlotEntry& entry : entries_) {
    entry.deferred.reset();
    entry.view.data = nullptr;
    entry.view.spec.rank = 0;
    entry.texts.clear();
  }
  chosen_ = 0;
  scratch_.Reset();
}

Dataset::Dataset(DatasetInfo info) : info_(std::move(info)) {}

absl::Status Dataset::CheckIndex(int64_t index) const {
  if (index >= 0 && index < size()) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat(
      "index ", index, " is outside a dataset of ", size(), " samples"));
}

std::string Dataset::SampleName(int64_t index) const {
  return absl::StrCat("sample ", index);
}

uint64_t Dataset::Fingerprint() const {
  constexpr int64_t kMostLabels = 1 << 20;
  std::vector<std::byte> label(info_.label_bytes());
  Digest digest;
  const int64_t stride = (size() + kMostLabels - 1) / kMostLabels;
  for (int64_t index = 0; index < size() && !label.empty(); index += stride) {
    ReadLabel(index, label.data());
    digest.Add(label.data(), label.size());
  }
  return digest.value();
}

absl::Status Dataset::Load(int64_t index, SampleSlot& slot,
                           const Tensor* fetched) const {
  slot.Empty(info_.fields.size());
  if (fetched != nullptr) {
    slot.fetched_ = *fetched;
  } else if (info_.fetches) {
    ABSL_ASSIGN_OR_RETURN(slot.fetched_, Fetch(index));
  }
  if (absl::Status status = Read(index, slot); !status.ok()) return status;
  if (!info_.fields.empty()) return CheckSample(index, slot);
  if (slot.entries_[0].is_given()) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat(SampleName(index), ": the dataset's Read gave no sample"));
}

absl::Status Dataset::CheckSample(int64_t index, const SampleSlot& slot) const {
  const std::vector<FieldInfo>& fields = info_.fields;
  const auto spec_of = [&](size_t i) -> const SampleSpec& {
    return slot.entries_[i].view.spec;
  };
  const auto named = [&](size_t i) {
    const std::string origin = FieldOrigin(index, i);
    return origin.empty() ? Quoted(fields[i].name)
                          : absl::StrCat(Quoted(fields[i].name), " (",
                                         Printable(origin), ")");
  };
  const auto disagree = [&](size_t i, size_t other, std::string_view what) {
    return DataLoss(SampleName(index), ": ", named(i), " is ",
                    FormatShape(spec_of(i).shape()), " and ", named(other),
                    " is ", FormatShape(spec_of(other).shape()),
                    ", but they need the same ", what);
  };
  const size_t image =
      std::ranges::find(fields, Role::kImage, &FieldInfo::role) -
      fields.begin();
  size_t first_per_object = fields.size();
  for (size_t i = 0; i < fields.size(); ++i) {
    const FieldInfo& field = fields[i];
    const internal::SlotEntry& entry = slot.entries_[i];
    const bool is_text = field.role == Role::kText;
    if (is_text ? field.shape.empty() && entry.texts.size() != 1
                : !entry.is_given()) {
      return absl::InternalError(absl::StrCat(
          SampleName(index), ": the dataset's Read did not give ", named(i)));
    }
    if (is_text) continue;
    const SampleSpec& spec = entry.view.spec;
    absl::Status status = CheckField(field, spec.dtype, spec.shape());
    if (status.ok() && std::cmp_not_equal(spec.rank, field.shape.size()))
      status = DataLoss("it is ", FormatShape(spec.shape()), ", not of rank ",
                        field.shape.size());
    if (!status.ok())
      return DataLoss(SampleName(index), ": ", named(i), ": ",
                      status.message());
    if (!field.is_per_object()) continue;
    first_per_object = std::min(first_per_object, i);
    if (spec.dims[0] != spec_of(first_per_object).dims[0])
      return disagree(i, first_per_object, "number of objects");
  }
  for (size_t i = 0; i < fields.size() && image < fields.size(); ++i) {
    if (fields[i].role == Role::kMask &&
        spec_of(i).shape().last(2) != spec_of(image).shape().last(2))
      return disagree(i, image, "height and width");
  }
  return absl::OkStatus();
}

}  // namespace headrace
