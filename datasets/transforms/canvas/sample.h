#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_SAMPLE_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_SAMPLE_H_

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "headrace/datasets/field.h"
#include "headrace/datasets/slot.h"
#include "headrace/datasets/transforms/canvas/annotations.h"
#include "headrace/datasets/transforms/canvas/plane.h"

namespace headrace::internal {

// What all of a dataset's samples have in common, as far as steps care.
struct SampleLayout {
  std::vector<FieldInfo> fields;
  std::optional<size_t> primary;  // As in DatasetInfo.
  std::optional<DType> dtype;     // What images are cast to in the end.
  bool dtype_is_default = false;  // If so, it yields to a step's request.

  // Whether steps act on this field itself.
  bool is_image(size_t field) const {
    return field == primary || fields[field].role == Role::kImage;
  }
};

// One sample on its way through steps, with a plane of pending work for each
// field that is not text. It serves one thread, and sample after sample.
struct Sample {
  // Readies it for the samples of `new_layout` that `new_slot` will hold. Both
  // must outlive its use.
  void Bind(const SampleLayout& new_layout, SampleSlot& new_slot);

  // Starts on what the slot holds now. Without pixels it follows only shapes.
  absl::Status Start(bool has_pixels) {
    annotations.Clear();
    for (const size_t field : arrays) {
      const SlotEntry& entry = slot->entries()[field];
      if (entry.deferred == nullptr && planes[field].Resume(entry.view))
        continue;
      if (absl::Status status = StartPlane(field, has_pixels); !status.ok())
        return status;
    }
    return absl::OkStatus();
  }

  // Whether Start() has taken over the last sample's work, so that neither the
  // steps nor Finish() need run.
  bool is_finished() const {
    return !images.empty() && images[0]->has_kept_work();
  }

  // Records the final cast and layout, and decodes what the steps need. After
  // that only a lack of memory can fail. If the steps `repeat` for the next
  // sample, it tries to keep their work.
  absl::Status Finish(bool channels_last, bool repeat);

  // Whether steps have just one image to act on, with nothing to follow it.
  bool is_lone_image() const {
    return images.size() == 1 && annotations.empty();
  }

  const FieldInfo& InfoOf(const Plane& plane) const {
    return layout->fields[&plane - planes.data()];
  }
  SlotEntry& EntryOf(const Plane& plane) const {
    return slot->entries()[&plane - planes.data()];
  }

  const SampleLayout* layout = nullptr;
  SampleSlot* slot = nullptr;
  std::vector<Plane> planes;   // By the field's position.
  std::vector<size_t> arrays;  // The positions of the fields that are not text.
  std::vector<Plane*> images;  // The primary one comes first.
  Annotations annotations;

 private:
  absl::Status StartPlane(size_t field, bool has_pixels);
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_SAMPLE_H_
