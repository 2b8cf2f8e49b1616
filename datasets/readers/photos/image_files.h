#ifndef HEADRACE_DATASETS_READERS_PHOTOS_IMAGE_FILES_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_IMAGE_FILES_H_

#include <optional>
#include <string>
#include <vector>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace::internal {

// OpenImageFiles or OpenUnlabelledImages, under the kind, classes and details
// of `info`.
absl::StatusOr<DatasetPtr> OpenListedImages(
    const std::vector<std::string>& paths, std::optional<Tensor> labels,
    const PhotoOptions& options, DatasetInfo info);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_IMAGE_FILES_H_
