#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_SCAN_DATA_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_SCAN_DATA_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/image/fast_jpeg/bits.h"

namespace headrace::internal {

// The bytes of a scan. A file has a zero after each 0xff of them, and perhaps
// restart markers. Readers need them without, and copy them a piece at a time,
// so that the copy stays in the cache and a crop skips most of it.
class ScanData {
 public:
  // The bytes of the file in a piece, and those that are copied after it. Half
  // of the latter may be stuffing, and a unit has under 1,500.
  static constexpr int64_t kPieceBytes = 64 << 10, kOverlapBytes = 3 << 10;
  static constexpr int64_t kBufferBytes =
      kPieceBytes + kOverlapBytes + kOverrunBytes + 64;

  // `data` starts with the scan, and must outlive the result. Gives nothing if
  // no marker ends the scan, or if a restart marker is out of place.
  static std::optional<ScanData> Parse(std::string_view data,
                                       bool has_restarts);

  bool ends_image() const { return ends_image_; }
  uint64_t bits() const { return bounds_.back(); }

  // Moves `cursor` to the start of a restart interval, if there is that one. A
  // scan without restarts is one interval.
  bool Enter(int64_t interval, BitCursor& cursor) const;

  // Shows `cursor` the piece that holds its position, in kBufferBytes.
  void Load(BitCursor& cursor, uint8_t* buffer) const;

  // The whole scan, in bits() / 8 + kOverrunBytes.
  BitCursor LoadAll(uint8_t* buffer) const;

 private:
  struct Piece {
    size_t offset;  // In the file.
    uint64_t base;
  };

  std::string_view data_;  // Up to the marker that ends it.
  bool ends_image_ = false;
  std::vector<Piece> pieces_ = {{0, 0}};
  std::vector<uint64_t> bounds_ = {0};  // Of the intervals.
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_SCAN_DATA_H_
