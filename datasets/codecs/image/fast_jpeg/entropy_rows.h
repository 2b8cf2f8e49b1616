// Reads blocks of coefficients. The code is scalar, but is compiled for each
// target all the same: from AVX2 up a variable shift is one instruction.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_ENTROPY_ROWS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_ENTROPY_ROWS_H_

#include <array>
#include <cstdint>

#include "headrace/datasets/codecs/image/fast_jpeg/bits.h"
#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/codecs/image/fast_jpeg/huffman.h"

namespace headrace::internal {

// The blocks of a unit, JPEG's MCU, in the order of the data.
struct UnitLayout {
  struct Block {
    const SymbolTable* dc;
    const PairTable* ac;
    int channel;
    int64_t offset;  // Of its coefficients in the first unit,
    int64_t step;    // and from there to those of the next.
  };

  std::array<Block, 6> blocks;
  int count = 0;
};

// Reads up to `units` units from `first` on into zeroed `coefficients`, or
// skips them if that is null. It stops early at the cursor's limit, and notes
// the entry points that it comes to. Returns how many it has read, or 0 if the
// data is corrupt or runs out.
int64_t ReadUnits(const UnitLayout& layout, BitCursor& cursor, int64_t first,
                  int64_t units, int16_t* coefficients, EntryPoints& entries);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_ENTROPY_ROWS_H_
