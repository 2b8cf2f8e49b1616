#include "headrace/datasets/codecs/image/fast_jpeg/entropy_rows.h"

#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datasets/codecs/image/fast_jpeg/entropy_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::BitCursor;
using internal::BitsAt;
using internal::EntryPoints;
using internal::kPlaces;
using internal::PairTable;
using internal::ReadSymbol;
using internal::Symbol;
using internal::SymbolTable;
using internal::UnitLayout;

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
HWY_NOINLINE int64_t ReadAll(const UnitLayout& layout, BitCursor& cursor,
                             int64_t first, int64_t units,
                             int16_t* coefficients, EntryPoints& entries) {
  const uint8_t* const data = cursor.data;
  const uint64_t end = cursor.end - cursor.base,
                 limit = cursor.limit - cursor.base;
  uint64_t position = cursor.position - cursor.base;
  int64_t entry = first / entries.spacing(),
          before_entry = (entry + 1) * entries.spacing() - first;
  int64_t unit = 0;
  for (; unit < units && position < limit; ++unit) {
    for (int i = 0; i < layout.count; ++i) {
      const UnitLayout::Block& block = layout.blocks[i];
      int16_t* out =
          kKeep ? coefficients + block.offset + unit * block.step : nullptr;
      if (HWY_UNLIKELY(!ReadBlock<kKeep>(*block.dc, *block.ac, data, position,
                                         cursor.dc[block.channel], out) ||
                       position > end))
        return 0;
    }
    if (unit + 1 == before_entry) {
      entries.Note(entry++, cursor.base + position, cursor.dc);
      before_entry += entries.spacing();
    }
  }
  cursor.position = cursor.base + position;
  return unit;
}

}  // namespace

int64_t ReadOrSkipUnits(const UnitLayout& layout, BitCursor& cursor,
                        int64_t first, int64_t units, int16_t* coefficients,
                        EntryPoints& entries) {
  return (coefficients != nullptr ? ReadAll<true>
                                  : ReadAll<false>)(layout, cursor, first,
                                                    units, coefficients,
                                                    entries);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(ReadOrSkipUnits);

int64_t internal::ReadUnits(const UnitLayout& layout, BitCursor& cursor,
                            int64_t first, int64_t units, int16_t* coefficients,
                            EntryPoints& entries) {
  return HEADRACE_DISPATCH(ReadOrSkipUnits)(layout, cursor, first, units,
                                            coefficients, entries);
}

}  // namespace headrace
#endif
