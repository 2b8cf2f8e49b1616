// A JPEG of one scan. One table look-up decodes two symbols. Blocks outside the
// region are parsed only to find their end, or not at all where a restart
// marker or an entry point leads past them.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BASELINE_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BASELINE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/codecs/image/fast_jpeg/huffman.h"
#include "headrace/datasets/codecs/image/fast_jpeg/planes.h"

namespace headrace::internal {

struct BaselineScan {
  bool HasSoundCodes(int channels) const;

  std::array<HuffmanCodes, 3> dc, ac;
  int64_t restart_interval = 0;
  // The bytes after the scan's header. With restarts, the caller has checked
  // that the image ends with them.
  std::string_view data;
};

// The region as packed RGB rows, or nothing if the data is unusual. `entries`
// may be null.
absl::StatusOr<std::optional<SampleView>> DecodeBaseline(
    const JpegFrame& jpeg, const BaselineScan& scan, const Region& region,
    EntryPoints* entries, Scratch& scratch);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BASELINE_H_
