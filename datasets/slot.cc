#include "headrace/datasets/slot.h"

namespace headrace {

absl::StatusOr<std::byte*> SampleSlot::Allocate(const SampleSpec& spec) {
  ABSL_ASSIGN_OR_RETURN(const int64_t bytes,
                        CheckedByteSize(spec.shape(), SizeOf(spec.dtype)));
  ABSL_ASSIGN_OR_RETURN(std::byte * data, scratch_.Allocate(bytes));
  Show(SampleView::RowMajor(spec, data));
  return data;
}

void SampleSlot::Empty(size_t fields) {
  if (entries_.size() < fields) {
    entries_.resize(fields);
    integers_.resize(fields);
  }
  for (SlotEntry& entry : entries_) {
    entry.deferred.reset();
    entry.view.data = nullptr;
    entry.view.spec.rank = 0;
    entry.texts.clear();
  }
  chosen_ = 0;
  fetched_.files.clear();
  scratch_.Reset();
}

}  // namespace headrace
