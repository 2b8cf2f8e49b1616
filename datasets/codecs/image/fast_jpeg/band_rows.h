// A progressive JPEG's scans of AC coefficients. Scalar, but compiled for each
// target, as entropy_rows.h is.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BAND_ROWS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BAND_ROWS_H_

#include <cstdint>

#include "headrace/datasets/codecs/image/fast_jpeg/bits.h"

namespace headrace::internal {

// The coefficients from `first` to `last` in zigzag order, without their
// `shift` lowest bits.
struct Band {
  int first, last, shift;
  bool refines;  // The scan adds one bit to what earlier ones gave.
};

struct BandReader {
  Band band;
  const SymbolTable& table;
  BitCursor cursor;
  int64_t empty_run = 0;  // How many more blocks have no new coefficient.
};

// Reads `count` blocks into `blocks`, or passes over them if that is null.
// `nonzero` has a word for each, with a bit for each zigzag place. Returns
// false if the data is unusual.
bool ReadBand(BandReader& reader, int64_t count, uint64_t* nonzero,
              int16_t* blocks);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BAND_ROWS_H_
