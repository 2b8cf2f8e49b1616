#include "headrace/kernels/transpose/copy_gather.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace headrace::internal {
namespace {

// Moves an item of kSize bytes, or if kLonger one of up to twice that, as two
// pieces that overlap. A kSize of 0 takes any item.
template <int kSize, bool kLonger>
inline void MoveItem(const std::byte* from, std::byte* to, int64_t item) {
  std::memcpy(to, from, kSize != 0 ? kSize : item);
  if constexpr (kLonger)
    std::memcpy(to + item - kSize, from + item - kSize, kSize);
}

template <int kSize, bool kLonger>
void MoveItems(const std::byte* in, int64_t in_step, std::byte* out,
               int64_t out_step, int64_t count, int64_t item) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i)
    MoveItem<kSize, kLonger>(in + i * in_step, out + i * out_step, item);
}

template <int kSize, bool kLonger>
void GatherListed(const CopyPlane p, const std::byte* in, std::byte* out) {
  for (int64_t r = 0; r < p.rows; ++r, in += p.in_row, out += p.out_row) {
#pragma GCC unroll 4
    for (int64_t c = 0; c < p.columns; ++c)
      MoveItem<kSize, kLonger>(in + p.offsets[c], out + c * p.item, p.item);
  }
}

template <int kSize, bool kLonger = false>
void Gather(const CopyPlane& plane, const std::byte* in, std::byte* out) {
  if (plane.offsets != nullptr)
    return GatherListed<kSize, kLonger>(plane, in, out);

  // Tiles keep a cache line of input in cache until every row has read its
  // part.
  constexpr int64_t kTile = 32;
  const CopyPlane p = plane;
  const bool crosswise =
      p.rows > 1 && std::abs(p.in_row) < std::abs(p.in_column);
  // Wide items gain more from long runs of output.
  const int64_t stretch =
      std::max<int64_t>(kSize >= 16 ? 8 : 1, kTile / p.rows);
  const int64_t tile_columns = crosswise ? kTile * stretch : p.columns;
  const int64_t tile_rows = p.columns < 8 ? 8 * kTile : kTile;
  for (int64_t top = 0; top < p.rows; top += tile_rows) {
    const int64_t rows = std::min(tile_rows, p.rows - top);
    for (int64_t left = 0; left < p.columns; left += tile_columns) {
      const int64_t columns = std::min(tile_columns, p.columns - left);
      const std::byte* from = in + top * p.in_row + left * p.in_column;
      std::byte* to = out + top * p.out_row + left * p.item;
      if (columns < 8 && columns < rows) {
        for (int64_t c = 0; c < columns; ++c)
          MoveItems<kSize, kLonger>(from + c * p.in_column, p.in_row,
                                    to + c * p.item, p.out_row, rows, p.item);
      } else {
        for (int64_t r = 0; r < rows; ++r)
          MoveItems<kSize, kLonger>(from + r * p.in_row, p.in_column,
                                    to + r * p.out_row, p.item, columns,
                                    p.item);
      }
    }
  }
}

}  // namespace

PlaneLoop GatherLoop(int64_t item) {
  if (item == 1) return Gather<1>;
  if (item < 4) return item == 2 ? Gather<2> : Gather<2, true>;
  if (item < 8) return item == 4 ? Gather<4> : Gather<4, true>;
  if (item < 16) return item == 8 ? Gather<8> : Gather<8, true>;
  if (item <= 32) return item == 16 ? Gather<16> : Gather<16, true>;
  return item <= 64 ? Gather<32, true> : Gather<0>;
}

}  // namespace headrace::internal
