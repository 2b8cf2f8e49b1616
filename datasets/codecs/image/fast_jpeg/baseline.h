// A JPEG of one scan. One table look-up decodes two symbols. Blocks outside the
// region are parsed only to find their end, or not at all where a restart
// marker or an entry point leads past them.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BASELINE_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BASELINE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/codecs/image/fast_jpeg/huffman.h"
#include "headrace/datasets/codecs/image/fast_jpeg/planes.h"

namespace headrace::internal {

struct BaselineScan {
  bool HasSoundCodes(int channels) const;

  std::array<HuffmanCodes, 3> dc, ac;
  int64_t restart_interval = 0;
  std::string_view data;  // The bytes after the scan's header.
};

// Where the entry points of a dataset's file are kept, if anywhere.
struct EntryPointSlot {
  EntryPointStore* store = nullptr;
  int64_t index = 0;
  std::string_view file;
};

// Gives null if the scan is unusual. The result uses `scratch` and the bytes
// that the arguments point to.
absl::StatusOr<std::unique_ptr<Bands>> OpenBaseline(const JpegFrame& jpeg,
                                                    const BaselineScan& scan,
                                                    const Region& region,
                                                    const EntryPointSlot& slot,
                                                    Scratch& scratch);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BASELINE_H_
