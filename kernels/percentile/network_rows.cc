// A bitonic sorter in the form whose exchanges all point the same way. Rows
// past the end then keep the greatest key, and blocks of them can be skipped.
// Each pass over memory does several stages in registers.

#include "headrace/kernels/percentile/network_rows.h"

#include <algorithm>
#include <bit>

#include "headrace/kernels/percentile/keys.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/percentile/network_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::percentile::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Key>
using Tag = hn::CappedTag<Key, kNetworkLanes>;

// Orders each pair of arguments.
template <class V, class... Rest>
HWY_INLINE void Exchange(V& low, V& high, Rest&... rest) {
  const V least = hn::Min(low, high);
  if constexpr (sizeof(hn::TFromV<V>) == 8) {
    // Most targets have no 64-bit Max, and this is cheaper than a second blend.
    high = hn::Xor3(low, high, least);
  } else {
    high = hn::Max(low, high);
  }
  low = least;
  if constexpr (sizeof...(rest) > 0) Exchange(rest...);
}

template <class D, class... V>
HWY_INLINE void LoadRows(D d, const hn::TFromD<D>* from, int64_t step,
                         V&... rows) {
  int64_t i = 0;
  ((rows = hn::LoadU(d, from + step * i++)), ...);
}

// Like LoadRows, but rows after the first `count` get the greatest key.
template <class D, class... V>
HWY_INLINE void LoadPadded(D d, const hn::TFromD<D>* from, int64_t step,
                           int64_t count, V&... rows) {
  if (count >= int64_t{sizeof...(V)}) return LoadRows(d, from, step, rows...);
  const auto padding = hn::Set(d, kGreatestKey<hn::TFromD<D>>);
  int64_t i = 0;
  ((rows = i < count ? hn::LoadU(d, from + step * i) : padding, ++i), ...);
}

template <class D, class... V>
HWY_INLINE void StoreRows(D d, hn::TFromD<D>* to, int64_t step, V... rows) {
  int64_t i = 0;
  (hn::StoreU(rows, d, to + step * i++), ...);
}

// Each sorts a bitonic sequence.
template <class V>
HWY_INLINE void Clean(V& a, V& b, V& c, V& d) {
  Exchange(a, c, b, d, a, b, c, d);
}
template <class V>
HWY_INLINE void Clean(V& a, V& b, V& c, V& d, V& e, V& f, V& g, V& h) {
  Exchange(a, e, b, f, c, g, d, h);
  Clean(a, b, c, d);
  Clean(e, f, g, h);
}

template <class V>
HWY_INLINE void Sort(V& a, V& b, V& c, V& d, V& e, V& f, V& g, V& h) {
  Exchange(a, c, b, d, e, g, f, h);
  Exchange(a, e, b, f, c, g, d, h);
  Exchange(a, b, c, d, e, f, g, h);
  Exchange(c, e, d, f, b, e, d, g);
  Exchange(b, c, d, e, f, g);
}

// The passes stay out of line: in one function, GCC spills their vectors.

// Copies `rows` rows to `to`, sorted in runs of 16.
template <class Key>
HWY_NOINLINE void SortRuns(const Key* from, int64_t pitch, int64_t rows,
                           Key* to) {
  const Tag<Key> d;
  const int64_t lanes = hn::Lanes(d);
  for (int64_t row = 0; row < rows; row += 16, to += 16 * lanes) {
    hn::Vec<Tag<Key>> a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5,
        b6, b7;
    LoadPadded(d, from + row * pitch, pitch, rows - row, a0, a1, a2, a3, a4, a5,
               a6, a7);
    Sort(a0, a1, a2, a3, a4, a5, a6, a7);
    if (rows - row <= 8)
      return StoreRows(d, to, lanes, a0, a1, a2, a3, a4, a5, a6, a7);
    LoadPadded(d, from + (row + 8) * pitch, pitch, rows - row - 8, b0, b1, b2,
               b3, b4, b5, b6, b7);
    Sort(b0, b1, b2, b3, b4, b5, b6, b7);
    // Batcher's odd-even merge.
    Exchange(a0, b0, a1, b1, a2, b2, a3, b3, a4, b4, a5, b5, a6, b6, a7, b7);
    Exchange(a4, b0, a5, b1, a6, b2, a7, b3);
    Exchange(a2, a4, a3, a5, a6, b0, a7, b1, b2, b4, b3, b5);
    Exchange(a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6);
    StoreRows(d, to, lanes, a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4,
              b5, b6, b7);
  }
}

// From two sorted halves to eight bitonic parts, each below the next.
template <class Key>
HWY_NOINLINE void FoldHalves(Key* block, int64_t size) {
  const Tag<Key> d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t step = size / 8 * lanes;
  for (int64_t i = 0; i < step; i += lanes) {
    Key* low = block + i;
    Key* high = block + 5 * step - lanes - i;
    hn::Vec<Tag<Key>> v0, v1, v2, v3, v4, v5, v6, v7;
    LoadRows(d, low, step, v0, v1, v2, v3);
    LoadRows(d, high, step, v4, v5, v6, v7);
    Exchange(v0, v7, v1, v6, v2, v5, v3, v4);
    Clean(v0, v1, v2, v3);
    Clean(v4, v5, v6, v7);
    StoreRows(d, low, step, v0, v1, v2, v3);
    StoreRows(d, high, step, v4, v5, v6, v7);
  }
}

// From a bitonic block to eight bitonic parts, each below the next.
template <class Key>
HWY_NOINLINE void SplitBitonic(Key* block, int64_t size) {
  const Tag<Key> d;
  const int64_t lanes = hn::Lanes(d);
  const int64_t step = size / 8 * lanes;
  for (int64_t i = 0; i < step; i += lanes) {
    hn::Vec<Tag<Key>> v0, v1, v2, v3, v4, v5, v6, v7;
    LoadRows(d, block + i, step, v0, v1, v2, v3, v4, v5, v6, v7);
    Clean(v0, v1, v2, v3, v4, v5, v6, v7);
    StoreRows(d, block + i, step, v0, v1, v2, v3, v4, v5, v6, v7);
  }
}

// Sorts the bitonic parts, of kSize rows each, that hold `rows` rows.
template <int64_t kSize, class Key>
HWY_NOINLINE void SortSmallBitonic(Key* part, int64_t rows) {
  const Tag<Key> d;
  const int64_t lanes = hn::Lanes(d);
  for (int64_t row = 0; row < rows; row += kSize, part += kSize * lanes) {
    hn::Vec<Tag<Key>> a0, a1, a2, a3, a4, a5, a6, a7;
    if constexpr (kSize == 4) {
      LoadRows(d, part, lanes, a0, a1, a2, a3);
      Clean(a0, a1, a2, a3);
      StoreRows(d, part, lanes, a0, a1, a2, a3);
      continue;
    }
    LoadRows(d, part, lanes, a0, a1, a2, a3, a4, a5, a6, a7);
    if constexpr (kSize == 16) {
      hn::Vec<Tag<Key>> b0, b1, b2, b3, b4, b5, b6, b7;
      LoadRows(d, part + 8 * lanes, lanes, b0, b1, b2, b3, b4, b5, b6, b7);
      Exchange(a0, b0, a1, b1, a2, b2, a3, b3, a4, b4, a5, b5, a6, b6, a7, b7);
      Clean(b0, b1, b2, b3, b4, b5, b6, b7);
      StoreRows(d, part + 8 * lanes, lanes, b0, b1, b2, b3, b4, b5, b6, b7);
    }
    Clean(a0, a1, a2, a3, a4, a5, a6, a7);
    StoreRows(d, part, lanes, a0, a1, a2, a3, a4, a5, a6, a7);
  }
}

// Sorts the bitonic parts, of `size` rows each, that hold `rows` rows.
template <class Key>
void SortBitonic(Key* parts, int64_t size, int64_t rows) {
  for (; size > 16; size /= 8) {
    for (int64_t row = 0; row < rows; row += size)
      SplitBitonic(parts + row * hn::Lanes(Tag<Key>()), size);
  }
  if (size == 4) SortSmallBitonic<4>(parts, rows);
  if (size == 8) SortSmallBitonic<8>(parts, rows);
  if (size == 16) SortSmallBitonic<16>(parts, rows);
}

// Merges sorted runs of 16 rows, as far as the ranks from `least` to `greatest`
// need it.
template <class Key>
void MergeRuns(Key* tile, int64_t rows, int64_t least, int64_t greatest) {
  const int64_t lanes = hn::Lanes(Tag<Key>());
  int64_t size = 32;
  for (; size < rows; size *= 2) {
    for (int64_t start = 0; start + size / 2 < rows; start += size) {
      FoldHalves(tile + start * lanes, size);
      SortBitonic(tile + start * lanes, size / 8, std::min(size, rows - start));
    }
  }
  FoldHalves(tile, size);
  const int64_t start = least & -(size / 8);
  SortBitonic(tile + start * lanes, size / 8, greatest + 1 - start);
}

template <class Key>
void Select(const Columns<Key> columns, absl::Span<const int64_t> ranks,
            Key* tile) {
  const Tag<Key> d;
  const int64_t lanes = hn::Lanes(d);
  const auto [keys, rows, count, pitch] = columns;
  const int64_t padded_rows = NetworkScratchSize(rows) / kNetworkLanes;
  for (int64_t row = rows; row < padded_rows; ++row)
    hn::StoreU(hn::Set(d, kGreatestKey<Key>), d, tile + row * lanes);
  for (int64_t column = 0; column < count; column += lanes) {
    SortRuns(keys + column, pitch, rows, tile);
    if (rows > 16) MergeRuns(tile, rows, ranks.front(), ranks.back());
    for (const int64_t rank : ranks)
      hn::StoreU(hn::LoadU(d, tile + rank * lanes), d,
                 keys + rank * pitch + column);
  }
}

template <class Key>
void CountNan(const Columns<Key> columns, Key* counts) {
  const Tag<Key> d;
  const auto nan = hn::Set(d, kGreatestKey<Key>);
  for (int64_t column = 0; column < columns.count; column += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (int64_t row = 0; row < columns.rows; ++row) {
      const auto keys =
          hn::LoadU(d, columns.keys + row * columns.pitch + column);
      sum = hn::Sub(sum, hn::VecFromMask(d, hn::Eq(keys, nan)));
    }
    hn::StoreU(sum, d, counts + column);
  }
}

}  // namespace
}  // namespace headrace::percentile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::percentile {

template <class Key>
void SelectInColumns(Columns<Key> columns, absl::Span<const int64_t> ranks,
                     Key* scratch) {
  HWY_EXPORT_T(Table, Select<Key>);
  HWY_DYNAMIC_DISPATCH_T(Table)(columns, ranks, scratch);
}

template <class Key>
void CountNanInColumns(Columns<Key> columns, Key* counts) {
  HWY_EXPORT_T(Table, CountNan<Key>);
  HWY_DYNAMIC_DISPATCH_T(Table)(columns, counts);
}

template void SelectInColumns(Columns<int32_t>, absl::Span<const int64_t>,
                              int32_t*);
template void SelectInColumns(Columns<int64_t>, absl::Span<const int64_t>,
                              int64_t*);
template void CountNanInColumns(Columns<int32_t>, int32_t*);
template void CountNanInColumns(Columns<int64_t>, int64_t*);

}  // namespace headrace::percentile
#endif
