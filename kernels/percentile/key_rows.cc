#include "headrace/kernels/percentile/key_rows.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "headrace/kernels/percentile/keys.h"
#include "hwy/cache_control.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/percentile/key_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/unaligned-inl.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::percentile::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// KeyCodec<T>::Load on a vector. Adds the lanes with NaN to `nan`.
template <class T, class D>
HWY_INLINE hn::Vec<D> LoadVector(D d, const std::byte* from, hn::Mask<D>& nan) {
  using Codec = KeyCodec<T>;
  using Key = typename Codec::Key;
  const auto stored = headrace::HWY_NAMESPACE::LoadBytes(
      hn::Rebind<typename Codec::Bits, D>(), from);
  hn::Vec<D> bits;
  if constexpr (sizeof(T) == sizeof(Key)) {
    bits = stored;
  } else {
    bits = hn::PromoteTo(d, stored);
  }
  if constexpr (Codec::kIsFloat) {
    const auto magnitude = hn::And(bits, hn::Set(d, Codec::kMagnitude));
    const auto is_nan = hn::Gt(magnitude, hn::Set(d, Codec::kInfinity));
    nan = hn::Or(nan, is_nan);
    return hn::IfThenElse(is_nan, hn::Set(d, kGreatestKey<Key>),
                          hn::Xor(magnitude, hn::BroadcastSignBit(bits)));
  } else if constexpr (std::is_same_v<T, bool>) {
    return hn::Min(bits, hn::Set(d, 1));
  } else {
    return hn::Xor(bits, hn::Set(d, Codec::kFlip));
  }
}

template <class T, class Key>
bool LoadOneByOne(const Grid grid, Key* keys, int64_t pitch) {
  Key greatest = 0;
  for (int64_t row = 0; row < grid.rows; ++row, keys += pitch) {
    const std::byte* from = grid.data + row * grid.row_stride;
    for (int64_t i = 0; i < grid.columns; ++i) {
      keys[i] = KeyCodec<T>::Load(from + i * grid.column_stride);
      greatest = std::max(greatest, keys[i]);
    }
  }
  return KeyCodec<T>::kIsFloat && greatest == kGreatestKey<Key>;
}

// Rows are contiguous, and at least one vector long.
template <class T, class D>
bool LoadInVectors(D d, const Grid grid, hn::TFromD<D>* keys, int64_t pitch) {
  const int64_t lanes = hn::Lanes(d);
  constexpr int64_t kSize = sizeof(T);
  // The hardware prefetcher does not predict short rows that lie far apart.
  constexpr int64_t kRowsAhead = 12;
  auto nan = hn::MaskFalse(d);
  const int64_t last = grid.columns - lanes;
  for (int64_t row = 0; row < grid.rows; ++row, keys += pitch) {
    const std::byte* from = grid.data + row * grid.row_stride;
    const std::byte* ahead = row + kRowsAhead < grid.rows
                                 ? from + kRowsAhead * grid.row_stride
                                 : from;
    for (int64_t i = 0; i < last; i += lanes) {
      hwy::Prefetch(ahead + i * kSize);
      hn::StoreU(LoadVector<T>(d, from + i * kSize, nan), d, keys + i);
    }
    hwy::Prefetch(ahead + grid.columns * kSize - 1);
    hn::StoreU(LoadVector<T>(d, from + last * kSize, nan), d, keys + last);
  }
  return !hn::AllFalse(d, nan);
}

template <class T, class Key>
bool LoadGrid(const Grid& grid, Key* keys, int64_t pitch) {
  const hn::CappedTag<Key, 16> wide;
  const hn::Full128<Key> narrow;
  if (grid.column_stride != sizeof(T) ||
      std::cmp_less(grid.columns, hn::Lanes(narrow)))
    return LoadOneByOne<T>(grid, keys, pitch);
  return std::cmp_less(grid.columns, hn::Lanes(wide))
             ? LoadInVectors<T>(narrow, grid, keys, pitch)
             : LoadInVectors<T>(wide, grid, keys, pitch);
}

template <class Key>
bool Load(DType dtype, Grid grid, Key* keys, int64_t pitch) {
  if (pitch == grid.columns &&
      grid.row_stride == grid.columns * grid.column_stride) {
    grid.columns *= grid.rows;
    grid.rows = 1;
  }
  bool has_nan = false;
  VisitKeyed<Key>(
      dtype, [&]<class T>(T) { has_nan = LoadGrid<T>(grid, keys, pitch); });
  return has_nan;
}

// Transposes in squares of 128 bits a side, which every target shuffles alike.
template <class Key>
void Transpose(const Key* from, int64_t rows, int64_t columns, Key* to,
               int64_t pitch) {
  const hn::Full128<Key> d;
  constexpr int64_t kSide = 16 / sizeof(Key);
  for (int64_t column = 0; column < columns; column += kSide) {
    const int64_t left = columns - column;
    for (int64_t row = 0; row < rows; row += kSide) {
      const Key* in = from + row * columns + column;
      Key* out = to + column * pitch + row;
      const auto a = hn::LoadU(d, in);
      const auto b = hn::LoadU(d, in + columns);
      if constexpr (kSide == 2) {
        hn::StoreU(hn::InterleaveLower(d, a, b), d, out);
        if (left > 1) hn::StoreU(hn::InterleaveUpper(d, a, b), d, out + pitch);
      } else {
        const auto c = hn::LoadU(d, in + 2 * columns);
        const auto e = hn::LoadU(d, in + 3 * columns);
        const auto even_low = hn::InterleaveLower(d, a, c);
        const auto odd_low = hn::InterleaveLower(d, b, e);
        const auto even_high = hn::InterleaveUpper(d, a, c);
        const auto odd_high = hn::InterleaveUpper(d, b, e);
        hn::StoreU(hn::InterleaveLower(d, even_low, odd_low), d, out);
        if (left > 1)
          hn::StoreU(hn::InterleaveUpper(d, even_low, odd_low), d, out + pitch);
        if (left > 2)
          hn::StoreU(hn::InterleaveLower(d, even_high, odd_high), d,
                     out + 2 * pitch);
        if (left > 3)
          hn::StoreU(hn::InterleaveUpper(d, even_high, odd_high), d,
                     out + 3 * pitch);
      }
    }
  }
}

}  // namespace
}  // namespace headrace::percentile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::percentile {

template <class Key>
bool LoadKeys(DType dtype, Grid grid, Key* keys, int64_t pitch) {
  HWY_EXPORT_T(Table, Load<Key>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(dtype, grid, keys, pitch);
}

template <class Key>
void TransposeKeys(const Key* from, int64_t rows, int64_t columns, Key* to,
                   int64_t pitch) {
  HWY_EXPORT_T(Table, Transpose<Key>);
  HWY_DYNAMIC_DISPATCH_T(Table)(from, rows, columns, to, pitch);
}

template bool LoadKeys(DType, Grid, int32_t*, int64_t);
template bool LoadKeys(DType, Grid, int64_t*, int64_t);
template void TransposeKeys(const int32_t*, int64_t, int64_t, int32_t*,
                            int64_t);
template void TransposeKeys(const int64_t*, int64_t, int64_t, int64_t*,
                            int64_t);

}  // namespace headrace::percentile
#endif
