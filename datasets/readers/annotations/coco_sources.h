// The fields of a COCO dataset that are more than arrays.

#ifndef HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_SOURCES_H_
#define HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_SOURCES_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "headrace/datasets/codecs/coco/outline.h"
#include "headrace/datasets/readers/fields/fields.h"

namespace headrace::internal {

// What the annotation file says of each sample's image.
struct StatedImage {
  int64_t id;
  int64_t height, width;  // 0 if it does not say.
};

struct CocoImages {
  std::string IdOf(int64_t id) const {
    return text_ids.empty() ? absl::StrCat(id) : Quoted(text_ids[id]);
  }

  std::string file_name;  // Of the annotations, for messages.
  std::vector<StatedImage> stated;
  std::vector<std::string> text_ids;  // As in CocoFile.
};

// Reads each photo from `images`, or from `turned`, which has the other
// exif_orientation, if only that gives the stated size. With `has_objects`, a
// photo of any other size is an error: its boxes would be in the wrong place.
FieldSourcePtr WithStatedSizes(FieldSourcePtr images, FieldSourcePtr turned,
                               std::shared_ptr<const CocoImages> stated,
                               bool has_objects);

// Sample i has the outlines from offsets[i] up to offsets[i + 1]. Fails if an
// image has no stated size, or masks of absurd size or detail.
absl::StatusOr<FieldSourcePtr> OutlineSource(
    std::vector<coco::Outline> outlines,
    std::shared_ptr<const std::vector<int64_t>> offsets,
    const std::shared_ptr<const CocoImages>& images, int64_t max_pixels);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_SOURCES_H_
