// The loops of a strided copy. Each moves one plane of items, where an item is
// a run of bytes that is contiguous on both sides.

#ifndef HEADRACE_KERNELS_TRANSPOSE_COPY_ROWS_H_
#define HEADRACE_KERNELS_TRANSPOSE_COPY_ROWS_H_

#include <array>
#include <cstddef>
#include <cstdint>

namespace headrace::internal {

// Item (row, column) moves from `in + row * in_row + column * in_column` to
// `out + row * out_row + column * item`.
struct CopyPlane {
  int64_t item;
  int64_t rows, columns;
  int64_t in_row, in_column, out_row;
  bool streaming = false;  // The whole result is too large to stay in cache.

  // For ShuffleLoop, which fills `batch` columns from one window of input. An
  // item's bytes may then come in any order, from offsets in [low, high].
  static constexpr int kWindow = 16;
  int batch = 0, low = 0, high = 0;
  std::array<uint8_t, kWindow> sources = {};  // Shuffle indices.

  // For GatherLoop, if not null: each column's offset, in place of in_column.
  const int64_t* offsets = nullptr;
};

using PlaneLoop = void (*)(const CopyPlane& plane, const std::byte* in,
                           std::byte* out);

// For a plane with in_column == 0. Null if no vector loop suits it.
PlaneLoop FillLoop(const CopyPlane& plane);

// For a plane with in_row == item. Null if no vector loop suits it.
PlaneLoop TransposeLoop(const CopyPlane& plane);

// For rows that span at least a window of input. The window starts at the first
// column's `low`, or ends at its `high` if in_column is negative.
PlaneLoop ShuffleLoop();

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_TRANSPOSE_COPY_ROWS_H_
