#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_UNIT_READER_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_UNIT_READER_H_

#include <array>
#include <cstdint>
#include <vector>

#include "headrace/core/threads.h"
#include "headrace/datasets/codecs/image/fast_jpeg/entropy_rows.h"
#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/codecs/image/fast_jpeg/scan_data.h"

namespace headrace::internal {

// All that it takes to go on reading from the start of a unit.
struct UnitPlace {
  int64_t unit = 0;
  uint64_t position = 0;
  std::array<uint32_t, 3> dc = {};
};

struct UnitScan {
  ScanData data;
  UnitLayout layout;
  int64_t interval;  // The units between two restarts, or more than there are.
};

// Moves forward through a baseline scan's units. Each method that gives a bool
// gives false if the data is unusual.
class UnitReader {
 public:
  // `buffer` has ScanData::kBufferBytes. The reader jumps to the points in
  // `known`, and adds those that it passes to `noted`, which may be the same.
  UnitReader(const UnitScan& scan, uint8_t* buffer, const EntryPoints& known,
             EntryPoints& noted);

  UnitPlace place() const { return {unit_, cursor_.position, cursor_.dc}; }

  // For a scan without restarts.
  void MoveTo(const UnitPlace& place);

  bool SkipTo(int64_t unit);

  // Reads the coefficients of `count` units, starting at unit `first`.
  bool Read(int64_t first, int64_t count, int16_t* coefficients);

 private:
  bool Enter(int64_t unit);
  int64_t Advance(const UnitLayout& layout, int64_t most,
                  int16_t* coefficients);

  const UnitScan& scan_;
  uint8_t* const buffer_;
  const EntryPoints& known_;
  EntryPoints& noted_;
  BitCursor cursor_;
  int64_t unit_ = 0;
  int64_t interval_end_ = 0;
};

// Places in the first `bits` of a scan without restarts, in order, as a reader
// from its start would find them. There are fewer if the data is unusual.
//
// Each thread starts at an arbitrary bit as if a unit began there. Huffman
// codes soon fall into step, and once the reader before it arrives at one of
// its places, all its later ones are proven, but for a shift of the units'
// numbers and DC values.
std::vector<UnitPlace> FindPlaces(const UnitScan& scan, uint64_t bits,
                                  const ThreadShare& share);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_UNIT_READER_H_
