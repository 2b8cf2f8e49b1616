// Fast paths for the JPEGs that nearly all photos are: Huffman-coded grey, or
// YCbCr at 4:4:4, 4:2:2 or 4:2:0. Their output is libjpeg-turbo's, byte for
// byte. They exist because decoding is most of a photo's cost, and most of that
// is the Huffman codes. libjpeg still parses and checks the header, and is the
// fallback: on anything unusual a fast path gives up, and libjpeg decodes the
// region.
//
// This is what follows the codes: from a region's coefficients to its pixels.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PLANES_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PLANES_H_

#include <array>
#include <cstdint>

#include "headrace/datasets/codecs/bands.h"
#include "headrace/datasets/codecs/image/fast_jpeg/pixel_rows.h"
#include "headrace/datasets/codecs/sample_view.h"
#include "headrace/datasets/codecs/scratch.h"

namespace headrace::internal {

struct JpegFrame {
  // A channel's blocks in one unit, JPEG's MCU.
  int BlocksAcross(int channel) const { return channel == 0 ? across : 1; }
  int BlocksDown(int channel) const { return channel == 0 ? down : 1; }

  int64_t UnitsAcross() const {
    return (width - 1) / (int64_t{block_size} * across) + 1;
  }
  int64_t UnitsDown() const {
    return (height - 1) / (int64_t{block_size} * down) + 1;
  }

  // The side that a block decodes to, 8, 4, 2 or 1, and the image's size at
  // that scale.
  int block_size = 8;
  int64_t height = 0, width = 0;
  int channel_count = 0;  // 1 or 3.
  // Luma samples for each chroma sample: 1 by 1, 2 by 1 or 2 by 2.
  int across = 1, down = 1;
  std::array<int, 3> ids = {};
  std::array<const uint16_t*, 3> steps =
      {};  // The quantisation tables: 8 by 8, row-major.
};

// The samples of a region, two rows of units at a time.
class Planes {
 public:
  // Fill() zeroes up to so many blocks after those that it takes.
  static constexpr int64_t kSpareBlocks = 3;

  Planes(const JpegFrame& jpeg, const Region& region);

  // The units that the region needs.
  const Region& units() const { return units_; }

  int64_t WorkBytes() const { return work_bytes_; }

  // Calls `fill(row)` for each row of units(), which must Fill() all its
  // blocks, and gives the sink the rows of the region that then can be made.
  bool Run(std::byte* work, absl::FunctionRef<bool(int64_t)> fill,
           const BandSink& sink);

  // Takes `count` of a channel's blocks, from a row and a column within
  // units(), and zeroes them. Returns false if they are unusual.
  bool Fill(int channel, int64_t row, int64_t column, int64_t count,
            int16_t* blocks) const;

 private:
  // Spare bytes on each side of a row, for the loops that work in whole
  // vectors.
  static constexpr int64_t kRowMargin = 64;

  struct ChannelRows {
    int block_size = 8;
    int64_t rows = 0;  // A power of two.
    int64_t stride = 0;
    int64_t offset = 0;
  };

  uint8_t* Row(const ChannelRows& plane, int64_t y) const {
    return work_ + plane.offset + (y & (plane.rows - 1)) * plane.stride +
           kRowMargin;
  }
  const uint8_t* ChromaRow(int channel, int64_t y) const;

  const JpegFrame& jpeg_;
  const Region region_;
  const PixelLoops loops_ = GetPixelLoops();
  Region units_;
  std::array<ChannelRows, 3> planes_;
  int64_t work_bytes_ = 0;
  uint8_t* work_ = nullptr;
};

template <class T>
absl::Status AllocateArray(Scratch& scratch, int64_t count, T*& out) {
  ABSL_ASSIGN_OR_RETURN(std::byte * memory,
                        scratch.Allocate(count * int64_t{sizeof(T)}));
  out = reinterpret_cast<T*>(memory);
  return absl::OkStatus();
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PLANES_H_
