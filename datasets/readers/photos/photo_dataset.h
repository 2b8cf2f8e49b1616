#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PHOTO_DATASET_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PHOTO_DATASET_H_

#include <cstdint>
#include <memory>
#include <string>

#include "headrace/core/digest.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/readers/photos/options.h"
#include "headrace/datasets/readers/photos/pixel_cache.h"

namespace headrace::internal {

// What the photo datasets share: all that follows the Fetch() of an image
// file's bytes.
class PhotoDataset : public Dataset {
 public:
  absl::Status Read(int64_t index, SampleSlot& slot) const final;
  uint64_t Fingerprint() const final { return fingerprint_; }

  // Completes a dataset. `location` tells where its files are, and names its
  // cache.
  static absl::StatusOr<DatasetPtr> Finish(
      std::shared_ptr<PhotoDataset> dataset, Digest location);

 protected:
  // `info` has the kind, the size and the labels' description. `fingerprint` is
  // of the relative names and the labels.
  PhotoDataset(DatasetInfo info, const PhotoOptions& options,
               uint64_t fingerprint);

 private:
  const PhotoOptions options_;
  const uint64_t fingerprint_;
  std::unique_ptr<PixelCache> cache_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PHOTO_DATASET_H_
