// Copies rows and pads both their ends in one pass. However short the elements
// and whatever the mode, each 16 bytes of padding take about one byte shuffle.

#ifndef HEADRACE_KERNELS_PAD_PAD_ROWS_H_
#define HEADRACE_KERNELS_PAD_PAD_ROWS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace headrace::internal {

struct RowRecipe {
  static constexpr int kWindow = 16;

  // Writes kWindow bytes of an output row. The moves run in order, and the body
  // (the input row itself) is copied last, so a move may write junk to bytes
  // that are overwritten later.
  struct Move {
    int64_t from, to;
    // Shuffle indices into the input's window at `from`. In constant mode, the
    // bytes to write.
    std::array<uint8_t, kWindow> bytes;
  };

  bool constant = false;
  int64_t body_at = 0, body_bytes = 0;  // The body is at least a window.
  std::vector<Move> moves;
};

void PadRows(const RowRecipe& recipe, const std::byte* in, int64_t in_stride,
             std::byte* out, int64_t out_stride, int64_t rows);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_PAD_ROWS_H_
