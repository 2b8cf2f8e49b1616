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

// The base of the photo datasets. A subclass's Fetch() gives an image file's
// bytes, and this class decodes and caches them.
class PhotoDataset : public Dataset {
 public:
  absl::Status Read(int64_t index, SampleSlot& slot) const final;
  uint64_t Fingerprint() const final { return fingerprint_; }
  std::string SampleName(int64_t index) const override {
    return Printable(SampleOrigin(index));
  }

  // As SourceDigests, but open to more data.
  struct Location {
    Digest canonical, as_spelt;
  };

  // Opens the dataset's pixel cache, if the options ask for one. `location` is
  // a digest of where its files are, and names the cache file.
  static absl::StatusOr<DatasetPtr> Finish(
      std::shared_ptr<PhotoDataset> dataset, const Location& location);

 protected:
  // `info` has the kind, the size and the labels' description. `fingerprint` is
  // a digest of the files' relative names and the labels.
  PhotoDataset(DatasetInfo info, const PhotoOptions& options,
               uint64_t fingerprint);

 private:
  const PhotoOptions options_;
  const uint64_t fingerprint_;
  std::unique_ptr<PixelCache> cache_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PHOTO_DATASET_H_
