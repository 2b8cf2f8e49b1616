#ifndef HEADRACE_DATASETS_PREVIEW_PREVIEW_H_
#define HEADRACE_DATASETS_PREVIEW_PREVIEW_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/field.h"

namespace headrace {

// Lays images out as one uint8 [H,W,3] picture, for people to look at. Each
// tensor is one [C,H,W] image or an [N,C,H,W] batch, with 1 or 3 channels, and
// sizes may differ. Small images are enlarged and large ones thinned.
//
// Values from 0 to 255 show as they are, and floats from 0 to 1 are scaled by
// 255. Any other range, as after `normalize`, is stretched to fit.
absl::StatusOr<Tensor> MakeGrid(absl::Span<const Tensor> tensors);

// The same for samples with named fields, as GetFields() or Batch::Row() gives
// them. Each image has the sample's masks, boxes and keypoints drawn over it.
absl::StatusOr<Tensor> MakeGridOfFields(
    absl::Span<const std::vector<FieldValue>> samples);

// Writes MakeGrid()'s picture as a PNG file, which appears whole or not at all.
absl::Status WritePreview(const std::string& path,
                          absl::Span<const Tensor> images);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_PREVIEW_PREVIEW_H_
