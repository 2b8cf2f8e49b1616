#ifndef HEADRACE_DATASETS_PREVIEW_OVERLAY_H_
#define HEADRACE_DATASETS_PREVIEW_OVERLAY_H_

#include <cstdint>

#include "absl/types/span.h"
#include "headrace/datasets/field.h"

namespace headrace::internal {

// Where one image has been drawn in an RGB picture. It shows every `step`th
// pixel, `zoom` times over.
struct Cell {
  uint8_t* corner;
  int64_t row_bytes;
  int64_t height, width;
  int64_t step, zoom;
};

// Tints the masks, outlines the boxes and dots the keypoints among `fields`. An
// object has one colour, and so has a mask's id. Id 0 stays clear.
absl::Status DrawAnnotations(absl::Span<const FieldValue> fields,
                             const Cell& cell);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_PREVIEW_OVERLAY_H_
