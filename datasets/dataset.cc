#include "headrace/datasets/dataset.h"

#include "headrace/core/digest.h"

namespace headrace {

absl::StatusOr<std::byte*> SampleSlot::Allocate(const SampleSpec& spec) {
  ABSL_ASSIGN_OR_RETURN(const int64_t bytes,
                        CheckedByteSize(spec.shape(), SizeOf(spec.dtype)));
  ABSL_ASSIGN_OR_RETURN(std::byte * data, scratch_.Allocate(bytes));
  view_ = SampleView::RowMajor(spec, data);
  return data;
}

Dataset::Dataset(DatasetInfo info) : info_(std::move(info)) {}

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
  slot.deferred_.reset();
  slot.view_.data = nullptr;
  slot.scratch_.Reset();
  if (fetched != nullptr) {
    slot.fetched_ = *fetched;
  } else if (info_.fetches) {
    ABSL_ASSIGN_OR_RETURN(slot.fetched_, Fetch(index));
  }
  return Read(index, slot);
}

}  // namespace headrace
