#include "headrace/datasets/codecs/image/fast_jpeg/band_rows.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datasets/codecs/image/fast_jpeg/band_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::Band;
using internal::BandReader;
using internal::BitsAt;
using internal::kBlockStride;
using internal::kPlaces;
using internal::SymbolTable;

// The highest `count` bits, which may be none.
HWY_INLINE uint64_t Top(uint64_t bits, unsigned count) {
  return bits >> 1 >> (63 - count);
}

// The blocks that an end-of-band code stands for.
HWY_INLINE int64_t ReadRun(SymbolTable::Code code, uint64_t window,
                           uint64_t& position) {
  const unsigned size = code.symbol >> 4;
  position += code.length + size;
  return static_cast<int64_t>((uint64_t{1} << size) +
                              Top(window << code.length, size));
}

template <bool kKeep>
HWY_NOINLINE bool ReadFirst(BandReader& reader, int64_t count,
                            uint64_t* HWY_RESTRICT nonzero,
                            int16_t* HWY_RESTRICT blocks) {
  const Band band = reader.band;
  const SymbolTable& table = reader.table;
  const uint8_t* const data = reader.cursor.data;
  uint64_t position = reader.cursor.position, all_values = 0;
  int64_t i = reader.empty_run;
  while (i < count) {
    uint64_t found = 0, next = BitsAt(data, position);
    int64_t run = 1;
    int k = band.first;
    do {
      const SymbolTable::Code code = table.Find(next);
      const uint64_t window = BitsAt(data, position);
      const unsigned size = code.symbol & 15, bits = code.length + size,
                     mask = (1u << size) - 1;
      if (size == 0 && code.symbol != 0xf0) {
        if (code.length == 0) return false;
        run = ReadRun(code, window, position);
        break;
      }
      k += code.symbol >> 4;
      if constexpr (kKeep)
        blocks[i * kBlockStride + kPlaces[k]] = static_cast<int16_t>(
            internal::ValueOf(window >> (64 - bits), mask) << band.shift);
      found |= uint64_t{mask & 1} << (k & 63);
      all_values |= mask;
      position += bits;
      next = window << bits;
    } while (++k <= band.last);
    if (k > band.last + 1 || position > reader.cursor.end) return false;
    nonzero[i] |= found;
    i += run;
  }
  reader.cursor.position = position;
  reader.empty_run = i - count;
  // A value that overflowed might be 0, and later scans would then differ.
  return all_values << band.shift < 1 << 14;
}

// A refining scan interleaves new coefficients with a bit for each old one.
// Since the old ones are known from a mask, those bits are taken many at a
// time, and applied at the block's end.
template <bool kKeep>
HWY_NOINLINE bool Refine(BandReader& reader, int64_t count,
                         uint64_t* HWY_RESTRICT nonzero,
                         int16_t* HWY_RESTRICT blocks) {
  const Band band = reader.band;
  const SymbolTable& table = reader.table;
  const uint8_t* const data = reader.cursor.data;
  const uint64_t in_band =
      ~uint64_t{0} << band.first & ~uint64_t{0} >> (63 - band.last);
  const int one = 1 << band.shift;
  uint64_t position = reader.cursor.position;
  int64_t run = reader.empty_run;
  for (int64_t i = 0; i < count; ++i) {
    int16_t* const block = kKeep ? blocks + i * kBlockStride : nullptr;
    uint64_t old = nonzero[i] & in_band, zeros = ~old & in_band, found = 0,
             corrections = 0;
    const auto take_corrections = [&](unsigned bits) HWY_ATTR {
      if (HWY_UNLIKELY(bits > 56)) {
        corrections = corrections << 8 | Top(BitsAt(data, position), 8);
        position += 8;
        bits -= 8;
      }
      if constexpr (kKeep)
        corrections = corrections << bits | Top(BitsAt(data, position), bits);
      position += bits;
    };
    int k = band.first;
    while (run == 0 && k <= band.last) {
      const uint64_t window = BitsAt(data, position);
      const SymbolTable::Code code = table.Find(window);
      const int size = code.symbol & 15, skipped = code.symbol >> 4;
      if (size != 1 && code.symbol != 0xf0) {
        if (size != 0 || code.length == 0) return false;
        run = ReadRun(code, window, position);
        break;
      }
      // Most runs are short, and a loop's end could not be predicted.
      for (int passed = 0; passed < 3; ++passed)
        zeros &= zeros - (skipped > passed ? 1 : 0);
      for (int passed = 3; passed < skipped; ++passed) zeros &= zeros - 1;
      if (zeros == 0) return false;
      const int at = std::countr_zero(zeros);
      zeros &= zeros - 1;
      found |= static_cast<uint64_t>(size) << at;
      if constexpr (kKeep)
        block[kPlaces[at]] = static_cast<int16_t>(
            internal::ValueOf(window >> (63 - code.length), size) * one);
      position += code.length + size;
      take_corrections(at - k - skipped);
      k = at + 1;
    }
    if (run > 0) {
      --run;
      take_corrections(std::popcount(old >> k));
    }
    if (position > reader.cursor.end) return false;
    nonzero[i] |= found;
    if constexpr (kKeep) {
      for (corrections <<= -std::popcount(old) & 63; corrections != 0;
           corrections <<= 1, old &= old - 1) {
        int16_t& value = block[kPlaces[std::countr_zero(old)]];
        const int sign = value >> 15, step = static_cast<int>(corrections >> 63)
                                             << band.shift;
        value = static_cast<int16_t>(value + ((step ^ sign) - sign));
      }
    }
  }
  reader.cursor.position = position;
  reader.empty_run = run;
  return true;
}

}  // namespace

bool ReadOrSkipBand(BandReader& reader, int64_t count, uint64_t* nonzero,
                    int16_t* blocks) {
  if (reader.band.refines)
    return (blocks != nullptr ? Refine<true> : Refine<false>)(reader, count,
                                                              nonzero, blocks);
  return (blocks != nullptr ? ReadFirst<true>
                            : ReadFirst<false>)(reader, count, nonzero, blocks);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(ReadOrSkipBand);

bool internal::ReadBand(BandReader& reader, int64_t count, uint64_t* nonzero,
                        int16_t* blocks) {
  return HEADRACE_DISPATCH(ReadOrSkipBand)(reader, count, nonzero, blocks);
}

}  // namespace headrace
#endif
