// Reading a scan's bits and symbols.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BITS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BITS_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "headrace/datasets/codecs/image/fast_jpeg/huffman.h"

namespace headrace::internal {

// A block is 64 coefficients, row-major, and then padding that absorbs writes
// past the last coefficient.
inline constexpr int64_t kBlockStride = 72;

// Padding after the data, longer than the most that reading one block can
// overrun it by.
inline constexpr int64_t kOverrunBytes = 320;

// A place in a scan, whose bits are counted without stuffed bytes and restart
// markers.
struct BitCursor {
  // The bytes from bit `base` on. A unit that starts before `limit` is whole
  // there, if it ends by `end`.
  const uint8_t* data = nullptr;
  uint64_t base = 0, limit = 0;
  uint64_t position = 0;
  uint64_t end = 0;                 // Of the scan, or of a restart interval.
  std::array<uint32_t, 3> dc = {};  // Each channel's last DC value.
};

// The row-major position of each zigzag index. An index above 63 maps to the
// padding after the block.
inline constexpr auto kPlaces = [] {
  std::array<uint8_t, 256> places = {};
  places.fill(64);
  int index = 0;
  for (int diagonal = 0; diagonal < 15; ++diagonal) {
    for (int i = std::max(0, diagonal - 7); i <= std::min(diagonal, 7); ++i)
      places[index++] = static_cast<uint8_t>(
          diagonal % 2 == 1 ? i * 8 + diagonal - i : (diagonal - i) * 8 + i);
  }
  return places;
}();

// At least 57 bits from bit `position` on, in the high bits of the result.
[[gnu::always_inline]] inline uint64_t BitsAt(const uint8_t* data,
                                              uint64_t position) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word;
  std::memcpy(&word, data + position / 8, sizeof word);
  return __builtin_bswap64(word) << position % 8;
}

struct Symbol {
  unsigned symbol;
  unsigned bits;  // Of the code and its value. 0 if the code is invalid.
  int value;
};

[[gnu::always_inline]] inline Symbol ReadSymbol(const SymbolTable& table,
                                                uint64_t window) {
  const SymbolTable::Code code = table.Find(window);
  const unsigned size = code.symbol & 15, bits = code.length + size;
  return {code.symbol, bits, ValueOf(window >> (-bits & 63), (1u << size) - 1)};
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_BITS_H_
