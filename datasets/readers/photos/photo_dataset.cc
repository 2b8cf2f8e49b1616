#include "headrace/datasets/readers/photos/photo_dataset.h"

#include <utility>

namespace headrace::internal {
namespace {

DatasetInfo WithImages(DatasetInfo info, const PhotoOptions& options) {
  const FieldInfo image = ImageOpener::Field(options);
  info.sample_shape = image.shape;
  info.sample_dtype = image.dtype;
  info.dtype = options.dtype.value_or(DefaultDType());
  info.fetches = true;
  return info;
}

}  // namespace

PhotoDataset::PhotoDataset(DatasetInfo info, const PhotoOptions& options,
                           uint64_t fingerprint)
    : Dataset(WithImages(std::move(info), options)),
      options_(options),
      fingerprint_(fingerprint) {}

DatasetInfo PhotoDataset::WithoutLabels(DatasetInfo info,
                                        const PhotoOptions& options) {
  info.fields.push_back(ImageOpener::Field(options));
  info.label_shape = {0};
  return info;
}

absl::StatusOr<DatasetPtr> PhotoDataset::Finish(
    std::shared_ptr<PhotoDataset> dataset, const Location& location) {
  ABSL_ASSIGN_OR_RETURN(dataset->opener_,
                        ImageOpener::Create(dataset->options_, dataset->size(),
                                            location, dataset->fingerprint_));
  return dataset;
}

}  // namespace headrace::internal
