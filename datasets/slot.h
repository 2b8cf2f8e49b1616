#ifndef HEADRACE_DATASETS_SLOT_H_
#define HEADRACE_DATASETS_SLOT_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/absl_check.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/deferred_image.h"
#include "headrace/datasets/codecs/sample_view.h"
#include "headrace/datasets/codecs/scratch.h"

namespace headrace {

// The bytes of the files that one sample is decoded from. The dataset that
// fetches them chooses their order.
struct Fetched {
  std::vector<Tensor> files;
};

// What a dataset has given for one field.
struct SlotEntry {
  SampleView view;
  std::unique_ptr<DeferredImage> deferred;
  std::vector<std::string> texts;

  bool has_array() const {
    return view.data != nullptr || deferred != nullptr || view.spec.size() == 0;
  }
};

// Where Dataset::Read puts a sample. It chooses each field in turn, and fills
// it with one of Allocate(), Show(), SetInteger(), Defer() and AddText().
class SampleSlot {
 public:
  // Makes the calls that follow fill this field: `slot.field(1).Show(mask)`.
  // At first they fill field 0.
  SampleSlot& field(size_t position) {
    ABSL_CHECK(position < entries_.size());
    chosen_ = position;
    return *this;
  }

  // Returns row-major memory for the dataset to fill.
  absl::StatusOr<std::byte*> Allocate(const SampleSpec& spec);

  // Uses existing memory, without a copy: the dataset's own, or that of
  // scratch() or fetched().
  void Show(const SampleView& view) { entries_[chosen_].view = view; }

  // Makes the field an int64 scalar, such as a class label.
  void SetInteger(int64_t value) {
    integers_[chosen_] = value;
    Show({{DType::kInt64}, reinterpret_cast<std::byte*>(&integers_[chosen_])});
  }

  // Gives an image or a mask whose pixels are decoded once a step needs them.
  void Defer(const SampleSpec& image, std::unique_ptr<DeferredImage> decoder) {
    Show({image});
    entries_[chosen_].deferred = std::move(decoder);
  }

  void AddText(std::string_view text) {
    entries_[chosen_].texts.emplace_back(text);
  }

  // The spec of what has been put in the chosen field.
  const SampleSpec& spec() const { return entries_[chosen_].view.spec; }

  // What Dataset::Fetch gave for this sample.
  const Fetched& fetched() const { return fetched_; }
  Scratch& scratch() { return scratch_; }

  // The rest is for the code that calls a dataset.

  // Drops the last sample, and makes room for one of so many fields.
  void Empty(size_t fields);
  void set_fetched(Fetched fetched) { fetched_ = std::move(fetched); }
  absl::Span<SlotEntry> entries() { return absl::MakeSpan(entries_); }

 private:
  std::vector<SlotEntry> entries_;
  // Integers lie apart from the entries, so that entries can change places.
  std::vector<int64_t> integers_;
  size_t chosen_ = 0;
  Fetched fetched_;
  Scratch scratch_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_SLOT_H_
