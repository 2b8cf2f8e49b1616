#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_SCANS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_SCANS_H_

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/image/fast_jpeg/band_rows.h"
#include "headrace/datasets/codecs/image/fast_jpeg/planes.h"

namespace headrace::internal {

struct ProgressiveScan {
  Band band;  // Of the DC coefficient alone, or of AC ones of one channel.
  int channel_count = 0;
  std::array<int, 3> channels = {};
  std::array<HuffmanCodes, 3> codes = {};  // Sound, unless they are not needed.
  std::string_view data;                   // With the marker that follows.
};

// The scans of a progressive file whose header libjpeg has taken, if they give
// every bit of every coefficient once and in order, and the file is otherwise
// plain. They are parsed here because libjpeg decodes a scan to get past it.
std::optional<std::vector<ProgressiveScan>> FindScans(const JpegFrame& jpeg,
                                                      std::string_view file);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_SCANS_H_
