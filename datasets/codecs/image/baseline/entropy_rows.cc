#include "headrace/datasets/codecs/image/baseline/entropy_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datasets/codecs/image/baseline/entropy_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::BitCursor;
using internal::PairTable;
using internal::SymbolTable;
using internal::UnitLayout;

// The row-major position of each zigzag index. An index above 63 maps to the
// padding after the block.
constexpr auto kPlaces = [] {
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
HWY_INLINE uint64_t BitsAt(const uint8_t* data, uint64_t position) {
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

HWY_INLINE Symbol ReadSymbol(const SymbolTable& table, uint64_t window) {
  const SymbolTable::Code code = table.Find(window);
  const unsigned size = code.symbol & 15, bits = code.length + size;
  return {code.symbol, bits,
          internal::ValueOf(window >> (-bits & 63), (1u << size) - 1)};
}

// Reads one block, and stores its coefficients if kKeep. Each look-up uses the
// bits left over from the previous load, so it need not wait for a new one.
template <bool kKeep>
HWY_INLINE bool ReadBlock(const SymbolTable& dc_table, const PairTable& table,
                          const uint8_t* data, uint64_t& position, uint32_t& dc,
                          int16_t* HWY_RESTRICT block) {
  uint64_t next = BitsAt(data, position);
  const Symbol change = ReadSymbol(dc_table, next);
  if (change.bits == 0) return false;
  dc += change.value;
  if constexpr (kKeep) block[0] = static_cast<int16_t>(dc);
  position += change.bits;
  next <<= change.bits;

  size_t last = 0;
  do {
    const PairTable::Pair& pair = table.Find(next);
    const uint64_t window = BitsAt(data, position);
    uint64_t bits = pair.bits;
    if (HWY_LIKELY(last + pair.first_advance < 63)) {
      if constexpr (kKeep)
        block[kPlaces[last + pair.first_advance]] = pair.first_value;
      last += pair.advance;
      if constexpr (kKeep)
        block[kPlaces[last]] = static_cast<int16_t>(
            internal::ValueOf(window >> (-bits & 63), pair.second_mask));
    } else {
      // Read one symbol only: the code is too long for the table, or the pair's
      // second symbol may belong to the next block.
      const Symbol one = ReadSymbol(table.symbols(), window);
      if (one.bits == 0) return false;
      bits = one.bits;
      last += internal::AdvanceOf(one.symbol);
      if constexpr (kKeep)
        block[kPlaces[last]] = static_cast<int16_t>(one.value);
    }
    position += bits;
    next = window << bits;
  } while (last < 63);
  // False if a run of zeros went past the end of the block.
  return last - 64 >= internal::kEndOfBlock - 64;
}

template <bool kKeep>
HWY_NOINLINE bool ReadAll(const UnitLayout& layout, BitCursor& cursor,
                          int64_t units, int16_t* coefficients) {
  const uint8_t* const data = cursor.data;
  uint64_t position = cursor.position;
  for (int64_t unit = 0; unit < units; ++unit) {
    for (int i = 0; i < layout.count; ++i) {
      const UnitLayout::Block& block = layout.blocks[i];
      int16_t* out =
          kKeep ? coefficients + block.offset + unit * block.step : nullptr;
      if (HWY_UNLIKELY(!ReadBlock<kKeep>(*block.dc, *block.ac, data, position,
                                         cursor.dc[block.channel], out) ||
                       position > cursor.end))
        return false;
    }
  }
  cursor.position = position;
  return true;
}

}  // namespace

bool ReadOrSkipUnits(const UnitLayout& layout, BitCursor& cursor, int64_t units,
                     int16_t* coefficients) {
  return coefficients != nullptr
             ? ReadAll<true>(layout, cursor, units, coefficients)
             : ReadAll<false>(layout, cursor, units, nullptr);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(ReadOrSkipUnits);

bool internal::ReadUnits(const UnitLayout& layout, BitCursor& cursor,
                         int64_t units, int16_t* coefficients) {
  return HEADRACE_DISPATCH(ReadOrSkipUnits)(layout, cursor, units,
                                            coefficients);
}

}  // namespace headrace
#endif
