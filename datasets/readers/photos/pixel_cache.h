// A dataset's decoded images, in one file that any number of threads and
// processes fill and read.
//
// Version 1 of the format: a table with an offset and a size for each sample,
// then the images. An image is its RGB rows, each followed by an 8-byte seal
// made of the row's checksum, its number, and the checksums of the image's
// file.
//
// A row is used only if its seal matches, so nothing else in the file has to be
// trusted: if the source has changed, a writer was killed or the power failed,
// the image is decoded and stored again. Nothing is evicted, which is best for
// shuffled epochs: images are stored until the file reaches its limit.

#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PIXEL_CACHE_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PIXEL_CACHE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/dataset.h"

namespace headrace::internal {

class PixelCache {
 public:
  static constexpr std::string_view kSuffix = "v1.pixels";

  // The file is made if it is missing. It is for one list of samples and one
  // set of ImageOptions.
  static absl::StatusOr<std::unique_ptr<PixelCache>> Open(std::string path,
                                                          int64_t samples,
                                                          int64_t limit);

  PixelCache(const PixelCache&) = delete;
  PixelCache& operator=(const PixelCache&) = delete;
  ~PixelCache();

  // Wraps `image`, which was opened from `file`, so that it is read from the
  // cache if it is there, and otherwise stored. A write that fails, as on a
  // full disk, gives a warning, and nothing is stored after it.
  std::unique_ptr<DeferredImage> Wrap(int64_t index, std::string_view file,
                                      EncodedImage image);

 private:
  class Image;

  struct Extent {
    int64_t offset = 0;
    int64_t bytes = 0;
  };

  PixelCache(std::string path, int descriptor, int64_t samples, int64_t limit)
      : path_(std::move(path)),
        descriptor_(descriptor),
        table_bytes_(samples * int64_t{sizeof(Extent)}),
        limit_(limit) {}

  bool ReadAt(int64_t offset, int64_t bytes, void* out) const;

  // The offset of a sample's image of this size, or 0 if no space is reserved
  // for it.
  int64_t Find(int64_t index, int64_t bytes) const;

  // Like Find(), but reserves the space if the limit allows.
  int64_t Reserve(int64_t index, int64_t bytes);

  void WriteAt(int64_t offset, int64_t bytes, const void* data);

  void StopWriting(int error);

  const std::string path_;
  const int descriptor_;
  const int64_t table_bytes_;
  const int64_t limit_;
  std::atomic<bool> failed_ = false;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PIXEL_CACHE_H_
