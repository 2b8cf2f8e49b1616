#include "headrace/kernels/transpose/copy_rows.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "headrace/kernels/simd/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/transpose/copy_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/memory-inl.h"
#include "headrace/kernels/simd/unaligned-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::CopyPlane;
using internal::PlaneLoop;

// Interleaving works within blocks of 16 bytes. A transpose uses one or two.
constexpr int kBlock = 16;
constexpr int kWidest = HWY_HAVE_SCALABLE || HWY_MAX_BYTES < 32 ? 16 : 32;
constexpr int64_t kLine = internal::kCacheLine, kTileBytes = 256;

// Scalable vectors cannot live in an array, so the vectors of a square to
// transpose are passed as a parameter pack.
template <size_t kIndex, class V, class... Rest>
HWY_INLINE V Pick(V first, Rest... rest) {
  if constexpr (kIndex == 0) {
    return first;
  } else {
    return Pick<kIndex - 1>(rest...);
  }
}

template <size_t kIndex, class D, class... V>
HWY_INLINE hn::Vec<D> Riffle(D d, V... v) {
  const auto a = Pick<kIndex / 2>(v...);
  const auto b = Pick<kIndex / 2 + sizeof...(V) / 2>(v...);
  return kIndex % 2 == 0 ? hn::InterleaveLower(d, a, b)
                         : hn::InterleaveUpper(d, a, b);
}

// log2(n) perfect shuffles of n vectors transpose each of their blocks.
template <size_t kLeft, class D, size_t... kIndex, class... V>
HWY_INLINE void RiffleAndStore(D d, std::index_sequence<kIndex...> indices,
                               std::byte* out, int64_t out_row, V... v) {
  if constexpr (kLeft == 1) {
    (StoreBytes(v, d, out + int64_t{kIndex} * out_row), ...);
  } else {
    RiffleAndStore<kLeft / 2>(d, indices, out, out_row,
                              Riffle<kIndex>(d, v...)...);
  }
}

// One block from `in`, and for a wide vector another from `in + second`.
template <class D>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const std::byte* in, int64_t second) {
  if constexpr (HWY_MAX_LANES_D(D) * sizeof(hn::TFromD<D>) == kBlock) {
    return LoadBytes(d, in);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadBytes(half, in + second), LoadBytes(half, in));
  }
}

template <class D, size_t... kIndex>
HWY_INLINE void TransposeBlocks(D d, std::index_sequence<kIndex...> indices,
                                const std::byte* in, int64_t in_column,
                                std::byte* out, int64_t out_row) {
  constexpr int64_t kCount = sizeof...(kIndex);
  RiffleAndStore<kCount>(
      d, indices, out, out_row,
      LoadBlocks(d, in + int64_t{kIndex} * in_column, kCount * in_column)...);
}

// Takes at least a block of rows and kWidth bytes of columns. The last step on
// each axis may overlap the one before, so that it ends at the edge.
template <class T, int kWidth>
HWY_NOINLINE void TransposeTile(const std::byte* in, int64_t in_column,
                                std::byte* out, int64_t out_row, int64_t rows,
                                int64_t columns) {
  constexpr int64_t kSize = sizeof(T), kRows = kBlock / kSize,
                    kColumns = kWidth / kSize;
  const hn::FixedTag<T, kColumns> d;
  for (int64_t left = 0; left < columns; left += kColumns) {
    const int64_t c = std::min(left, columns - kColumns);
    for (int64_t top = 0; top < rows; top += kRows) {
      const int64_t r = std::min(top, rows - kRows);
      TransposeBlocks(d, std::make_index_sequence<kRows>(),
                      in + c * in_column + r * kSize, in_column,
                      out + r * out_row + c * kSize, out_row);
    }
  }
}

template <class T, int kWidth>
void Transpose(const CopyPlane& p, const std::byte* in, std::byte* out) {
  constexpr int64_t kSize = sizeof(T);
  constexpr int64_t kRows = 64, kColumns = kTileBytes / kSize;
  for (int64_t top = 0; top < p.rows; top += kRows) {
    const int64_t r = std::min(top, p.rows - kBlock / kSize);
    for (int64_t left = 0; left < p.columns; left += kColumns) {
      const int64_t c = std::min(left, p.columns - kWidth / kSize);
      TransposeTile<T, kWidth>(in + c * p.in_column + r * kSize, p.in_column,
                               out + r * p.out_row + c * kSize, p.out_row,
                               std::min(kRows, p.rows - r),
                               std::min(kColumns, p.columns - c));
    }
  }
}

// Rows that lie a power of two apart share a few cache sets, and evict each
// other half written. So each tile is made in a buffer, and copied out as whole
// cache lines. Tiles overlap by a line if the rows of the result are not
// aligned.
template <class T>
void TransposeThroughBuffer(const CopyPlane& p, const std::byte* in,
                            std::byte* out) {
  constexpr int64_t kSize = sizeof(T), kRows = 256,
                    kStride = kTileBytes + kLine;
  alignas(kLine) std::byte buffer[kRows * kStride];
  const int64_t row_bytes = p.columns * kSize;
  const int64_t overlap =
      (reinterpret_cast<uintptr_t>(out) | p.out_row) % kLine == 0 ? 0 : kLine;
  for (int64_t left = 0; left < row_bytes; left += kTileBytes) {
    const int64_t first = std::min(left, row_bytes - kWidest),
                  last = std::min(left + kTileBytes + overlap, row_bytes);
    for (int64_t next = 0; next < p.rows; next += kRows) {
      const int64_t top = std::min(next, p.rows - kBlock / kSize),
                    rows = std::min(kRows, p.rows - top);
      TransposeTile<T, kWidest>(in + first / kSize * p.in_column + top * kSize,
                                p.in_column, buffer, kStride, rows,
                                (last - first) / kSize);
      for (int64_t r = next - top; r < rows; ++r) {
        std::byte* row = out + (top + r) * p.out_row;
        const int64_t to_line = -reinterpret_cast<uintptr_t>(row) % kLine;
        const int64_t begin = left == 0 ? 0 : left + to_line,
                      end = std::min(left + kTileBytes + to_line, row_bytes);
        if (begin >= end) continue;
        const std::byte* made = buffer + r * kStride + (begin - first);
        if (p.streaming) {
          StreamLines(made, row + begin, end - begin);
        } else {
          std::memcpy(row + begin, made, end - begin);
        }
      }
    }
  }
  if (p.streaming) internal::FinishStreaming();
}

// Pixels of kChannels items become that many rows.
template <class D, int kChannels>
void Deinterleave(const CopyPlane& p, const std::byte* in, std::byte* out) {
  using T = hn::TFromD<D>;
  const D d;
  const int64_t lanes = hn::Lanes(d), count = p.columns, out_row = p.out_row;
  for (int64_t next = 0; next < count; next += lanes) {
    const int64_t at = std::min(next, count - lanes) * sizeof(T);
    const T* from = reinterpret_cast<const T*>(in + at * kChannels);
    hn::Vec<D> v0, v1, v2, v3;
    if constexpr (kChannels == 2) hn::LoadInterleaved2(d, from, v0, v1);
    if constexpr (kChannels == 3) hn::LoadInterleaved3(d, from, v0, v1, v2);
    if constexpr (kChannels == 4) hn::LoadInterleaved4(d, from, v0, v1, v2, v3);
    StoreBytes(v0, d, out + at);
    StoreBytes(v1, d, out + at + out_row);
    if constexpr (kChannels > 2) StoreBytes(v2, d, out + at + 2 * out_row);
    if constexpr (kChannels > 3) StoreBytes(v3, d, out + at + 3 * out_row);
  }
}

template <class D, int kChannels>
void Interleave(const CopyPlane& p, const std::byte* in, std::byte* out) {
  using T = hn::TFromD<D>;
  const D d;
  const int64_t lanes = hn::Lanes(d), count = p.rows, in_column = p.in_column;
  for (int64_t next = 0; next < count; next += lanes) {
    const int64_t at = std::min(next, count - lanes) * sizeof(T);
    T* to = reinterpret_cast<T*>(out + at * kChannels);
    const auto v0 = LoadBytes(d, in + at);
    const auto v1 = LoadBytes(d, in + at + in_column);
    if constexpr (kChannels == 2) {
      hn::StoreInterleaved2(v0, v1, d, to);
    } else if constexpr (kChannels == 3) {
      hn::StoreInterleaved3(v0, v1, LoadBytes(d, in + at + 2 * in_column), d,
                            to);
    } else {
      hn::StoreInterleaved4(v0, v1, LoadBytes(d, in + at + 2 * in_column),
                            LoadBytes(d, in + at + 3 * in_column), d, to);
    }
  }
}

// Null unless the plane converts between interleaved pixels and 2 to 4 channel
// planes, with enough pixels to fill a vector.
template <class D>
PlaneLoop PixelLoopOf(D d, const CopyPlane& p) {
  constexpr PlaneLoop kDeinterleave[] = {Deinterleave<D, 2>, Deinterleave<D, 3>,
                                         Deinterleave<D, 4>};
  constexpr PlaneLoop kInterleave[] = {Interleave<D, 2>, Interleave<D, 3>,
                                       Interleave<D, 4>};
  const int64_t lanes = hn::Lanes(d);
  if (p.rows <= 4 && p.in_column == p.rows * p.item && p.columns >= lanes)
    return kDeinterleave[p.rows - 2];
  if (p.columns <= 4 && p.out_row == p.columns * p.item && p.rows >= lanes)
    return kInterleave[p.columns - 2];
  return nullptr;
}

template <class T>
PlaneLoop TransposeLoopOf(const CopyPlane& p) {
  if (const PlaneLoop wide = PixelLoopOf(hn::ScalableTag<T>(), p)) return wide;
  if (const PlaneLoop narrow = PixelLoopOf(hn::Full128<T>(), p)) return narrow;
  if (std::min(p.rows, p.columns) * p.item < kBlock) return nullptr;
  const int64_t row_bytes = p.columns * p.item;
  const bool conflicts =
      p.out_row % 1024 == 0 && p.rows * row_bytes > (256 << 10);
  const bool streams =
      p.streaming && p.rows > 16 && p.rows * row_bytes >= (64 << 10);
  if (row_bytes >= kTileBytes && (conflicts || streams))
    return TransposeThroughBuffer<T>;
  return row_bytes < kWidest ? Transpose<T, kBlock> : Transpose<T, kWidest>;
}

template <class T, class D>
void Fill(const CopyPlane& plane, const std::byte* in, std::byte* out) {
  const D d;
  const CopyPlane p = plane;
  const int64_t step = hn::Lanes(d) * sizeof(T),
                last = p.columns * sizeof(T) - step;
  for (int64_t row = 0; row < p.rows; ++row) {
    T item;
    std::memcpy(&item, in + row * p.in_row, sizeof(T));
    const auto v = hn::Set(d, item);
    std::byte* to = out + row * p.out_row;
    for (int64_t at = 0; at < last; at += step) StoreBytes(v, d, to + at);
    StoreBytes(v, d, to + last);
  }
}

template <class T>
PlaneLoop FillLoopOf(const CopyPlane& p) {
  using Wide = hn::ScalableTag<T>;
  if (std::cmp_greater_equal(p.columns, hn::Lanes(Wide())))
    return Fill<T, Wide>;
  return p.columns * p.item < kBlock ? nullptr : Fill<T, hn::Full128<T>>;
}

// Returns `choose(T{})` for the lane type of an item's size, if there is one.
template <class Choose>
PlaneLoop ByItemSize(int64_t item, Choose choose) {
  if (item == 1) return choose(uint8_t{});
  if (item == 2) return choose(uint16_t{});
  if (item == 4) return choose(uint32_t{});
  return item == 8 ? choose(uint64_t{}) : nullptr;
}

void Shuffle(const CopyPlane& plane, const std::byte* in, std::byte* out) {
  constexpr int64_t kWindow = CopyPlane::kWindow;
  const CopyPlane p = plane;
  const hn::FixedTag<uint8_t, kWindow> d;
  const auto sources = hn::LoadU(d, p.sources.data());
  const int64_t in_step = p.batch * p.in_column, out_step = p.batch * p.item;
  const int64_t row_bytes = p.columns * p.item;

  // The windows that lie inside a row start in [lowest, highest].
  const int64_t reach = (p.columns - 1) * p.in_column;
  const int64_t lowest = std::min<int64_t>(reach, 0) + p.low;
  const int64_t highest = std::max<int64_t>(reach, 0) + p.high + 1 - kWindow;
  const int64_t first = reach < 0 ? highest : lowest;
  const int64_t whole =
      row_bytes < kWindow ? 0
                          : 1 + std::min((highest - lowest) / std::abs(in_step),
                                         (row_bytes - kWindow) / out_step);

  for (int64_t row = 0; row < p.rows; ++row) {
    const std::byte* from = in + row * p.in_row;
    std::byte* to = out + row * p.out_row;
    int64_t window = first, done = 0;
#pragma GCC unroll 2
    for (int64_t i = 0; i < whole; ++i, window += in_step, done += out_step)
      StoreBytes(hn::TableLookupBytes(LoadBytes(d, from + window), sources), d,
                 to + done);
    for (; done < row_bytes; window += in_step, done += out_step) {
      const int64_t inside = std::clamp(window, lowest, highest);
      const auto moved = hn::And(
          hn::Add(sources, hn::Set(d, static_cast<uint8_t>(window - inside))),
          hn::Set(d, kWindow - 1));
      hn::StoreN(hn::TableLookupBytes(LoadBytes(d, from + inside), moved), d,
                 reinterpret_cast<uint8_t*>(to + done), row_bytes - done);
    }
  }
}

}  // namespace

PlaneLoop ChooseFill(const CopyPlane& plane) {
  return ByItemSize(plane.item,
                    [&]<class T>(T) { return FillLoopOf<T>(plane); });
}

PlaneLoop ChooseTranspose(const CopyPlane& plane) {
  return ByItemSize(plane.item,
                    [&]<class T>(T) { return TransposeLoopOf<T>(plane); });
}

PlaneLoop ChooseShuffle() { return Shuffle; }

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(ChooseFill);
HWY_EXPORT(ChooseTranspose);
HWY_EXPORT(ChooseShuffle);

internal::PlaneLoop internal::FillLoop(const CopyPlane& plane) {
  return HEADRACE_DISPATCH(ChooseFill)(plane);
}

internal::PlaneLoop internal::TransposeLoop(const CopyPlane& plane) {
  return HEADRACE_DISPATCH(ChooseTranspose)(plane);
}

internal::PlaneLoop internal::ShuffleLoop() {
  return HEADRACE_DISPATCH(ChooseShuffle)();
}

}  // namespace headrace
#endif
