#ifndef HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_SIDES_H_
#define HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_SIDES_H_

#include <string>

#include "absl/types/span.h"
#include "headrace/datasets/field.h"

namespace headrace::internal {

// The keypoints whose names differ only in their side, in any letter case:
// left_eye and right_eye, LEye and REye, or eye_l and eye_r.
FlipPairs PairSides(absl::Span<const std::string> names);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_SIDES_H_
