#include "headrace/kernels/percentile/byte_rows.h"

#include <algorithm>

#include "headrace/kernels/simd/dispatch.h"
#include "hwy/cache_control.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/percentile/byte_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::percentile::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::CappedTag<uint8_t, kColumnStep>;
using Signed = hn::RebindToSigned<Bytes>;

// x86 compares only signed bytes, so both sides are moved by 128.
HWY_INLINE hn::Vec<Signed> LoadSigned(const uint8_t* from, uint8_t flip) {
  const Bytes d;
  return hn::BitCast(Signed(),
                     hn::Xor(hn::LoadU(d, from), hn::Set(d, flip ^ 0x80)));
}

HWY_INLINE void CountAbove(hn::Vec<Signed> bytes, hn::Vec<Signed> limit,
                           hn::Vec<Signed>& count) {
  count = hn::Sub(count, hn::VecFromMask(Signed(), hn::Gt(bytes, limit)));
}

HWY_INLINE void AddCounts(hn::Vec<Signed> count, uint32_t* totals) {
  const hn::Repartition<uint32_t, Bytes> wide;
  const hn::Rebind<uint8_t, decltype(wide)> quarter;
  uint8_t narrow[kColumnStep];
  hn::StoreU(hn::BitCast(Bytes(), count), Bytes(), narrow);
  for (size_t i = 0; i < hn::Lanes(Bytes()); i += hn::Lanes(wide))
    hn::StoreU(hn::Add(hn::LoadU(wide, totals + i),
                       hn::PromoteTo(wide, hn::LoadU(quarter, narrow + i))),
               wide, totals + i);
}

void Above(const Grid grid, uint8_t flip, const uint8_t* limits,
           int64_t limit_count, uint32_t* counts) {
  // A block stays in the L1 cache, and its counts fit a byte.
  const int64_t block = std::clamp<int64_t>(12288 / grid.columns, 16, 255);
  const int64_t width = grid.columns;
  for (int64_t first = 0; first < grid.rows; first += block) {
    const int64_t rows = std::min(block, grid.rows - first);
    const int64_t ahead =
        first + 2 * block <= grid.rows ? block * grid.row_stride : 0;
    for (int64_t column = 0; column < width; column += hn::Lanes(Bytes())) {
      const auto* top = reinterpret_cast<const uint8_t*>(
          grid.data + first * grid.row_stride + column);
      for (int64_t at = column; at < limit_count * width;
           at += kLimitStep * width) {
        const auto limit0 = LoadSigned(limits + at, 0);
        const auto limit1 = LoadSigned(limits + at + width, 0);
        const auto limit2 = LoadSigned(limits + at + 2 * width, 0);
        const auto limit3 = LoadSigned(limits + at + 3 * width, 0);
        auto count0 = hn::Zero(Signed()), count1 = count0, count2 = count0,
             count3 = count0;
        for (int64_t row = 0; row < rows; ++row) {
          hwy::Prefetch(top + row * grid.row_stride + ahead);
          const auto bytes = LoadSigned(top + row * grid.row_stride, flip);
          CountAbove(bytes, limit0, count0);
          CountAbove(bytes, limit1, count1);
          CountAbove(bytes, limit2, count2);
          CountAbove(bytes, limit3, count3);
        }
        AddCounts(count0, counts + at);
        AddCounts(count1, counts + at + width);
        AddCounts(count2, counts + at + 2 * width);
        AddCounts(count3, counts + at + 3 * width);
      }
    }
  }
}

}  // namespace
}  // namespace headrace::percentile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::percentile {

HWY_EXPORT(Above);

void CountBytesAbove(Grid grid, uint8_t flip, const uint8_t* limits,
                     int64_t limit_count, uint32_t* counts) {
  HEADRACE_DISPATCH(Above)(grid, flip, limits, limit_count, counts);
}

// Scalar: no target has a scatter that beats it.
void CountBytes(const Grid grid, ByteTable* tables) {
  constexpr int64_t kUnroll = 8;
  constexpr int64_t kRowsAhead = 32;
  const auto* top = reinterpret_cast<const uint8_t*>(grid.data);
  for (int64_t row = 0; row < grid.rows; ++row) {
    const uint8_t* bytes = top + row * grid.row_stride;
    hwy::Prefetch(top +
                  std::min(row + kRowsAhead, grid.rows - 1) * grid.row_stride);
    int64_t column = 0;
    for (; grid.column_stride == 1 && column + kUnroll <= grid.columns;
         column += kUnroll) {
      HWY_UNROLL(8)
      for (int64_t i = 0; i < kUnroll; ++i)
        ++(tables + column)[i][(bytes + column)[i]];
    }
    for (; column < grid.columns; ++column)
      ++tables[column][bytes[column * grid.column_stride]];
  }
}

}  // namespace headrace::percentile
#endif
