// A bitonic sorter in the form whose exchanges all point the same way. Rows
// past the end then keep the greatest key, and blocks of them can be skipped.
// Each pass over memory does three stages in eight registers.

#include "headrace/kernels/percentile/network_rows.h"

#include <algorithm>
#include <bit>

#include "headrace/kernels/percentile/keys.h"
#include "headrace/kernels/simd/dispatch.h"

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

// Those after the first `count` get the greatest key.
template <class D, class... V>
HWY_INLINE void LoadSomeRows(D d, const hn::TFromD<D>* from, int64_t step,
                             int64_t count, V&... rows) {
  const auto padding = hn::Set(d, kGreatestKey<hn::TFromD<D>>);
  int64_t i = 0;
  ((rows = i < count ? hn::LoadU(d, from + step * i) : padding, ++i), ...);
}

template <class D, class... V>
HWY_INLINE void StoreRows(D d, hn::TFromD<D>* to, int64_t step, V... rows) {
  int64_t i = 0;
  (hn::StoreU(rows, d, to + step * i++), ...);
}

// Sorts a bitonic sequence.
template <class V>
HWY_INLINE void Clean(V& a, V& b, V& c, V& d) {
  Exchange(a, c, b, d, a, b, c, d);
}

// Sorts the first eight of `count` rows into `to`.
template <class D, class Key>
HWY_INLINE void SortEight(D d, const Key* from, int64_t pitch, int64_t count,
                          Key* to) {
  hn::Vec<D> v0, v1, v2, v3, v4, v5, v6, v7;
  if (count >= 8) {
    LoadRows(d, from, pitch, v0, v1, v2, v3, v4, v5, v6, v7);
  } else {
    LoadSomeRows(d, from, pitch, count, v0, v1, v2, v3, v4, v5, v6, v7);
  }
  Exchange(v0, v2, v1, v3, v4, v6, v5, v7);
  Exchange(v0, v4, v1, v5, v2, v6, v3, v7);
  Exchange(v0, v1, v2, v3, v4, v5, v6, v7);
  Exchange(v2, v4, v3, v5, v1, v4, v3, v6);
  Exchange(v1, v2, v3, v4, v5, v6);
  StoreRows(d, to, hn::Lanes(d), v0, v1, v2, v3, v4, v5, v6, v7);
}

// From two sorted halves to eight bitonic parts, each below the next.
template <class D, class Key>
HWY_INLINE void FoldHalves(D d, Key* block, int64_t size) {
  const int64_t lanes = hn::Lanes(d);
  const int64_t step = size / 8 * lanes;
  for (int64_t i = 0; i < step; i += lanes) {
    Key* low = block + i;
    Key* high = block + 5 * step - lanes - i;
    hn::Vec<D> v0, v1, v2, v3, v4, v5, v6, v7;
    LoadRows(d, low, step, v0, v1, v2, v3);
    LoadRows(d, high, step, v4, v5, v6, v7);
    Exchange(v0, v7, v1, v6, v2, v5, v3, v4);
    Clean(v0, v1, v2, v3);
    Clean(v4, v5, v6, v7);
    StoreRows(d, low, step, v0, v1, v2, v3);
    StoreRows(d, high, step, v4, v5, v6, v7);
  }
}

// From a bitonic block to eight bitonic parts, or to order if it is smaller.
template <class D, class Key>
HWY_INLINE void SplitBitonic(D d, Key* block, int64_t size) {
  const int64_t lanes = hn::Lanes(d);
  hn::Vec<D> v0, v1, v2, v3, v4, v5, v6, v7;
  if (size == 2) {
    LoadRows(d, block, lanes, v0, v1);
    Exchange(v0, v1);
    return StoreRows(d, block, lanes, v0, v1);
  }
  if (size == 4) {
    LoadRows(d, block, lanes, v0, v1, v2, v3);
    Clean(v0, v1, v2, v3);
    return StoreRows(d, block, lanes, v0, v1, v2, v3);
  }
  const int64_t step = size / 8 * lanes;
  for (int64_t i = 0; i < step; i += lanes) {
    LoadRows(d, block + i, step, v0, v1, v2, v3, v4, v5, v6, v7);
    Exchange(v0, v4, v1, v5, v2, v6, v3, v7);
    Clean(v0, v1, v2, v3);
    Clean(v4, v5, v6, v7);
    StoreRows(d, block + i, step, v0, v1, v2, v3, v4, v5, v6, v7);
  }
}

// Merges sorted runs of eight rows, as far as `ranks` need it.
template <class D, class Key>
void MergeRuns(D d, Key* tile, int64_t rows, absl::Span<const int64_t> ranks) {
  const int64_t lanes = hn::Lanes(d);
  int64_t size = 16;
  for (; size < rows; size *= 2) {
    for (int64_t start = 0; start + size / 2 < rows; start += size) {
      FoldHalves(d, tile + start * lanes, size);
      const int64_t end = std::min(start + size, rows);
      for (int64_t part = size / 8; part > 1; part /= 8) {
        for (int64_t i = start; i < end; i += part)
          SplitBitonic(d, tile + i * lanes, part);
      }
    }
  }
  FoldHalves(d, tile, size);
  for (int64_t part = size / 8; part > 1; part /= 8) {
    int64_t done = -1;
    for (const int64_t rank : ranks) {
      const int64_t start = rank & -part;
      if (start != done) SplitBitonic(d, tile + start * lanes, part);
      done = start;
    }
  }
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
    for (int64_t row = 0; row < rows; row += 8)
      SortEight(d, keys + row * pitch + column, pitch, rows - row,
                tile + row * lanes);
    if (rows > 8) MergeRuns(d, tile, rows, ranks);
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
  HEADRACE_DISPATCH(Table)(columns, ranks, scratch);
}

template <class Key>
void CountNanInColumns(Columns<Key> columns, Key* counts) {
  HWY_EXPORT_T(Table, CountNan<Key>);
  HEADRACE_DISPATCH(Table)(columns, counts);
}

template void SelectInColumns(Columns<int32_t>, absl::Span<const int64_t>,
                              int32_t*);
template void SelectInColumns(Columns<int64_t>, absl::Span<const int64_t>,
                              int64_t*);
template void CountNanInColumns(Columns<int32_t>, int32_t*);
template void CountNanInColumns(Columns<int64_t>, int64_t*);

}  // namespace headrace::percentile
#endif
