#include "headrace/datasets/transforms/canvas/sample.h"

#include <algorithm>

namespace headrace::internal {

void Sample::Bind(const SampleLayout& new_layout, SampleSlot& new_slot) {
  layout = &new_layout;
  slot = &new_slot;
  // Planes are never dropped, since they hold kernels that are slow to make.
  planes.resize(std::max(layout->fields.size(), planes.size()));
  arrays.clear();
  images.clear();
  for (size_t field = 0; field < layout->fields.size(); ++field) {
    planes[field].DropWork();
    if (layout->fields[field].role != Role::kText) arrays.push_back(field);
    if (layout->is_image(field))
      images.insert(field == layout->primary ? images.begin() : images.end(),
                    &planes[field]);
  }
}

absl::Status Sample::StartPlane(size_t field, bool has_pixels) {
  const SlotEntry& entry = slot->entries()[field];
  const FieldInfo& info = layout->fields[field];
  const bool is_image = layout->is_image(field);
  Plane& plane = planes[field];
  if (absl::Status status = plane.Start(
          {.view = entry.view,
           .deferred =
               entry.view.data == nullptr ? entry.deferred.get() : nullptr,
           .scratch = &slot->scratch(),
           .output_dtype = is_image ? layout->dtype : std::nullopt,
           .has_pixels = has_pixels,
           .has_alpha = entry.deferred != nullptr ? entry.deferred->has_alpha()
                                                  : entry.view.has_alpha,
           .output_is_default = is_image && layout->dtype_is_default});
      !status.ok() || is_image)
    return status;
  info.is_passive() ? plane.KeepAsStored() : annotations.Add(info, plane);
  return absl::OkStatus();
}

absl::Status Sample::Finish(bool channels_last, bool repeat) {
  for (Plane* image : images) {
    if (absl::Status status = image->Finish(channels_last); !status.ok())
      return status;
  }
  // The work on a file may depend on its orientation.
  if (repeat && is_lone_image() && EntryOf(*images[0]).deferred == nullptr)
    images[0]->KeepWork();
  for (const size_t field : arrays) {
    if (absl::Status status = planes[field].Decode(); !status.ok())
      return status;
  }
  return absl::OkStatus();
}

}  // namespace headrace::internal
