#ifndef HEADRACE_DATASETS_SOURCES_PHOTO_OPTIONS_H_
#define HEADRACE_DATASETS_SOURCES_PHOTO_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/reader.h"
#include "headrace/datasets/storage/remote_options.h"

namespace headrace {

// How a reader gets image files, decodes them and caches their pixels.
struct PhotoOptions {
  ImageOptions image;
  int64_t cache_bytes = 0;
  std::optional<std::string> cache_folder;
  std::optional<DType> dtype;
  RemoteOptions remote;
  int64_t entry_point_bytes = 512 << 20;

  // With no `image.color`, grey of over 8 bits is refused in every file, and
  // not only in the first. Pillow clips it, so a stand-in for Pillow sets this.
  bool checks_every_depth = false;

  // A table may name files by their URLs, but has no cache for them.
  void Declare(ParamList& list, bool has_remote_cache = true) {
    image.Declare(list);
    list.Optional("cache_bytes", cache_bytes,
                  "Keep up to this many bytes of decoded pixels on disk, for "
                  "later epochs and runs. 0 keeps none.")
        .AtLeast(0);
    list.Optional("cache_folder", cache_folder,
                  "Where decoded pixels, indices and copies of shards go. None "
                  "means headrace's cache folder.")
        .Path();
    DeclareDType(list, dtype);
    list.Optional("entry_point_bytes", entry_point_bytes,
                  "The most memory for notes of where a JPEG's blocks start, "
                  "by which later epochs jump to their crops.")
        .AtLeast(0)
        .KeywordOnly();
    remote.Declare(list, has_remote_cache);
  }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_SOURCES_PHOTO_OPTIONS_H_
