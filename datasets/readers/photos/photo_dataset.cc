#include "headrace/datasets/readers/photos/photo_dataset.h"

#include <utility>

namespace headrace::internal {
namespace {

DatasetInfo WithImages(DatasetInfo info, bool has_labels,
                       const PhotoOptions& options, const FieldInfo& image) {
  info.sample_shape = image.shape;
  info.sample_dtype = image.dtype;
  info.dtype = options.dtype;
  info.fetches = true;
  if (has_labels) return info;
  info.fields.push_back(image);
  info.label_shape = {0};
  return info;
}

}  // namespace

PhotoDataset::PhotoDataset(DatasetInfo info, bool has_labels,
                           const PhotoOptions& options, ImageOpener opener,
                           uint64_t fingerprint)
    : Dataset(WithImages(std::move(info), has_labels, options, opener.field())),
      fingerprint_(fingerprint),
      opener_(std::move(opener)) {}

}  // namespace headrace::internal
