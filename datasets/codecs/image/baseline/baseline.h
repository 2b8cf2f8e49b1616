// A fast path for the JPEGs that nearly all photos are: one Huffman-coded scan
// of grey, or of YCbCr at 4:4:4, 4:2:2 or 4:2:0. Its output is the same as
// libjpeg-turbo's, byte for byte.
//
// It exists because decoding is most of a photo's cost, and most of that is the
// Huffman codes, which must be read even for the blocks that a crop leaves out.
// Here one table look-up decodes two symbols, blocks outside the region are
// parsed only to find their end, and restart intervals outside it are not read
// at all.
//
// libjpeg still parses and checks the headers, and is the fallback: on anything
// unusual in the data this path gives up, and libjpeg decodes the region.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_BASELINE_BASELINE_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_BASELINE_BASELINE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "headrace/datasets/codecs/image/baseline/huffman.h"
#include "headrace/datasets/sample.h"
#include "headrace/datasets/scratch.h"

namespace headrace::internal {

struct BaselineJpeg {
  struct Channel {
    // The quantisation table: 8 by 8, row-major.
    const uint16_t* steps = nullptr;
    HuffmanCodes dc, ac;
  };

  // The side that a block decodes to, 8, 4, 2 or 1, and the image's size at
  // that scale.
  int block_size = 8;
  int64_t height = 0, width = 0;
  int channel_count = 0;  // 1 or 3.
  std::array<Channel, 3> channels;
  // Luma samples for each chroma sample: 1 by 1, 2 by 1 or 2 by 2.
  int across = 1, down = 1;
  int64_t restart_interval = 0;
  std::string_view scan;  // The bytes after the scan's header.
};

// The region as packed RGB rows, or nothing if the data is unusual.
absl::StatusOr<std::optional<SampleView>> DecodeBaseline(
    const BaselineJpeg& jpeg, const Region& region, Scratch& scratch);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_BASELINE_BASELINE_H_
