#include "headrace/datasets/readers/photos/photos.h"

#include <optional>
#include <utility>

#include "headrace/datasets/readers/photos/image_files.h"

namespace headrace {

absl::StatusOr<DatasetPtr> OpenImageFiles(const std::vector<std::string>& paths,
                                          Tensor labels,
                                          const PhotoOptions& options) {
  return internal::OpenListedImages(paths, std::move(labels), options,
                                    {.kind = "files"});
}

absl::StatusOr<DatasetPtr> OpenUnlabelledImages(
    const std::vector<std::string>& paths, const PhotoOptions& options) {
  return internal::OpenListedImages(paths, std::nullopt, options,
                                    {.kind = "files"});
}

}  // namespace headrace
