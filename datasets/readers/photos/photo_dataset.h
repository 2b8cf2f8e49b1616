#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PHOTO_DATASET_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PHOTO_DATASET_H_

#include <cstdint>
#include <memory>
#include <string>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/sources/image_opener.h"

namespace headrace::internal {

// The base of the datasets of one image each. A subclass's Fetch() gives an
// image file's bytes, and this class decodes and caches them.
class PhotoDataset : public Dataset {
 public:
  using Location = ImageOpener::Location;

  absl::Status Read(int64_t index, SampleSlot& slot) const final {
    return opener_.Open(index, slot.fetched(), SampleName(index), slot);
  }
  uint64_t Fingerprint() const final { return fingerprint_; }
  std::string SampleName(int64_t index) const override {
    return Printable(SampleOrigin(index));
  }

 protected:
  // `info` has the kind, the size and the labels' description. Without labels
  // there is the one field "image" in place of a pair. `fingerprint` is a
  // digest of the files' relative names and the labels.
  PhotoDataset(DatasetInfo info, bool has_labels, const PhotoOptions& options,
               ImageOpener opener, uint64_t fingerprint);

 private:
  const uint64_t fingerprint_;
  const ImageOpener opener_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PHOTO_DATASET_H_
