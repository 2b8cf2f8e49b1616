// A dataset's decoded images, in a SlotFile that is for one list of samples and
// one set of ImageOptions.
//
// Version 1 of the format: an image is its packed rows, each followed by an
// 8-byte seal made of the row's checksum, its number, and the checksums of the
// image's file. A row is used only if its seal matches, so nothing else has to
// be trusted: if the source has changed, a writer was killed or the power
// failed, the image is decoded and stored again.

#ifndef HEADRACE_DATASETS_SOURCES_PIXEL_CACHE_H_
#define HEADRACE_DATASETS_SOURCES_PIXEL_CACHE_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/sources/file_list.h"
#include "headrace/datasets/sources/photo_options.h"
#include "headrace/datasets/storage/slot_file.h"

namespace headrace::internal {

// Opens the cache of these files. It is null if the options ask for none, or
// the disk is full.
absl::StatusOr<std::unique_ptr<SlotFile>> OpenPixelCache(
    const FileList& files, const PhotoOptions& options);

// Wraps `image`, which was opened from `file`, so that it is read from the
// cache if it is there, and otherwise stored.
std::unique_ptr<DeferredImage> ThroughPixelCache(SlotFile& cache, int64_t index,
                                                 std::string_view file,
                                                 EncodedImage image);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_PIXEL_CACHE_H_
