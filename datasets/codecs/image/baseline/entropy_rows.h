// Reads blocks of coefficients. The code is scalar, but is compiled for each
// target all the same: from AVX2 up a variable shift is one instruction.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_BASELINE_ENTROPY_ROWS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_BASELINE_ENTROPY_ROWS_H_

#include <array>
#include <cstdint>

#include "headrace/datasets/codecs/image/baseline/huffman.h"

namespace headrace::internal {

// A block is 64 coefficients, row-major, and then padding that absorbs writes
// past the last coefficient.
inline constexpr int64_t kBlockStride = 72;

// Padding after the data, longer than the most that reading one block can
// overrun it by.
inline constexpr int64_t kOverrunBytes = 320;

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

// A restart interval's data, without stuffed bytes.
struct BitCursor {
  const uint8_t* data = nullptr;
  uint64_t position = 0;  // In bits.
  uint64_t end = 0;
  std::array<uint32_t, 3> dc = {};  // Each channel's last DC value.
};

// Reads `units` units into zeroed `coefficients`, or skips them if that is
// null. Returns false if the data is corrupt or runs out.
bool ReadUnits(const UnitLayout& layout, BitCursor& cursor, int64_t units,
               int16_t* coefficients);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_BASELINE_ENTROPY_ROWS_H_
