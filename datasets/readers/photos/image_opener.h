#ifndef HEADRACE_DATASETS_READERS_PHOTOS_IMAGE_OPENER_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_IMAGE_OPENER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "headrace/core/digest.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/readers/photos/options.h"
#include "headrace/datasets/readers/photos/pixel_cache.h"

namespace headrace::internal {

// Turns the bytes of a dataset's image files into samples, through its cache of
// pixels if the options ask for one.
class ImageOpener {
 public:
  // Digests of where the files are, which name the cache's file: as
  // SourceDigests, but open to more data.
  struct Location {
    Digest canonical, as_spelt;
  };

  // `fingerprint` is a digest of which `count` files they are.
  static absl::StatusOr<ImageOpener> Create(const PhotoOptions& options,
                                            int64_t count,
                                            const Location& location,
                                            uint64_t fingerprint);

  // What every sample is.
  static FieldInfo Field(const PhotoOptions& options);

  // `file` must outlive the sample. Errors, now and later, start with `name`.
  absl::Status Open(int64_t index, const Tensor& file, std::string name,
                    SampleSlot& slot) const;

 private:
  ImageOptions options_;
  std::unique_ptr<PixelCache> cache_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_IMAGE_OPENER_H_
