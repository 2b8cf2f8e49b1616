#include "headrace/datasets/dataset.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "headrace/core/digest.h"

namespace headrace {

namespace {

std::optional<size_t> FindField(
    absl::Span<const FieldInfo> fields,
    absl::FunctionRef<bool(const FieldInfo&)> is_wanted) {
  const auto found = std::ranges::find_if(fields, is_wanted);
  if (found == fields.end()) return std::nullopt;
  return found - fields.begin();
}

}  // namespace

Dataset::Dataset(DatasetInfo info) : info_(std::move(info)) {
  const std::vector<FieldInfo>& fields = info_.fields;
  if (!info_.primary)
    info_.primary = FindField(fields, [](const FieldInfo& field) {
      return field.role == Role::kImage;
    });
  if (info_.primary) info_.sample_shape = fields.at(*info_.primary).shape;
  info_.label = FindField(fields, [](const FieldInfo& field) {
    return field.is_label() && field.role == Role::kArray;
  });
  if (!info_.label) info_.label = FindField(fields, &FieldInfo::is_label);
  has_annotations_ = std::ranges::any_of(fields, &FieldInfo::is_annotation);
}

absl::Status Dataset::CheckIndex(int64_t index) const {
  if (index >= 0 && index < size()) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrCat(
      "index ", index, " is outside a dataset of ", size(), " samples"));
}

std::string Dataset::SampleName(int64_t index) const {
  return absl::StrCat("sample ", index);
}

uint64_t Dataset::DigestOfLabels() const {
  constexpr int64_t kMostLabels = 1 << 20;
  Digest digest;
  if (!info_.label || info_.fields[*info_.label].role != Role::kArray)
    return digest.value();
  SampleSlot slot;
  std::vector<std::byte> bytes;
  const int64_t stride = (size() + kMostLabels - 1) / kMostLabels;
  for (int64_t index = 0; index < size(); index += stride) {
    slot.Empty(info_.fields.size());
    // A bad sample is for the loader to report.
    if (!ReadField(index, *info_.label, slot).ok()) continue;
    const SampleView& label = slot.entries()[*info_.label].view;
    if (label.data == nullptr || label.spec.size() == 0) continue;
    bytes.resize(label.spec.byte_size());
    label.CopyTo(bytes.data());
    digest.Add(bytes.data(), bytes.size());
  }
  return digest.value();
}

absl::Status Dataset::Load(int64_t index, SampleSlot& slot,
                           Fetched* fetched) const {
  slot.Empty(info_.fields.size());
  if (fetched != nullptr) {
    slot.set_fetched(std::move(*fetched));
  } else if (info_.fetches) {
    ABSL_ASSIGN_OR_RETURN(Fetched own, Fetch(index));
    slot.set_fetched(std::move(own));
  }
  if (absl::Status status = Read(index, slot); !status.ok()) return status;

  // Small images come at millions a second, and need no more than this check.
  const SlotEntry* entry = slot.entries().data();
  bool is_plain = !has_annotations_;
  for (const FieldInfo& field : info_.fields) {
    is_plain &= entry->view.data != nullptr &&
                entry->view.spec.rank == std::ssize(field.shape);
    ++entry;
  }
  return is_plain ? absl::OkStatus() : CheckSample(index, slot.entries());
}

absl::Status Dataset::CheckSample(int64_t index,
                                  absl::Span<const SlotEntry> entries) const {
  const std::vector<FieldInfo>& fields = info_.fields;
  const auto spec_of = [&](size_t i) -> const SampleSpec& {
    return entries[i].view.spec;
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
  size_t first_per_object = fields.size();
  for (size_t i = 0; i < fields.size(); ++i) {
    const FieldInfo& field = fields[i];
    const SlotEntry& entry = entries[i];
    const bool is_text = field.role == Role::kText;
    if (is_text ? field.shape.empty() && entry.texts.size() != 1
                : !entry.has_array()) {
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
  for (size_t i = 0; i < fields.size() && info_.primary; ++i) {
    if (fields[i].role == Role::kMask &&
        spec_of(i).shape().last(2) != spec_of(*info_.primary).shape().last(2))
      return disagree(i, *info_.primary, "height and width");
  }
  return absl::OkStatus();
}

}  // namespace headrace
