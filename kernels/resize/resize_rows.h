// The loops of a resize. Both passes are weighted sums of whole vectors: the
// horizontal one works on a strip of rows that has been transposed, so that a
// vector holds one column. That serves any filter, scale and channel count.

#ifndef HEADRACE_KERNELS_RESIZE_RESIZE_ROWS_H_
#define HEADRACE_KERNELS_RESIZE_RESIZE_ROWS_H_

#include <cstddef>
#include <cstdint>

namespace headrace::internal {

inline constexpr int kWeightBits = 22;

// Two adjacent weights, each split in two so that 16-bit multiplies are exact.
struct WeightPair {
  static constexpr int kLowBits = 11;

  void Set(int64_t which, int32_t weight, int low_bits) {
    high[which] = static_cast<int16_t>(weight >> low_bits);
    low[which] = static_cast<int16_t>(weight & ((1 << low_bits) - 1));
  }

  int16_t high[2];
  int16_t low[2];
};

// Result i is a sum over 2 * pairs source pixels from first[i]. The last may be
// one past the source, with a weight of 0. If `pairs` is 0, the result is a
// copy of that first pixel.
struct Taps {
  const int32_t* first = nullptr;
  int64_t pairs = 0;
  const WeightPair* weights = nullptr;
  // Unless 0, each weight is whole in `high`, with this many fractional bits.
  int short_bits = 0;

  // The source pixels that one result reads.
  int64_t span() const { return pairs == 0 ? 1 : 2 * pairs; }

  Taps From(int64_t result) const {
    return {first + result, pairs, weights + result * pairs, short_bits};
  }
};

// The most rows in a strip, on any target, and so the most bytes of a column.
inline constexpr int64_t kMaxStripRows = 64;

// Strips are transposed in tiles of this many columns.
inline constexpr int64_t kTileColumns = 16;

// Which column of a strip holds a channel of a pixel.
struct ColumnSteps {
  int64_t pixel = 0;
  int64_t channel = 0;
};

// Memory to prefetch, `step` bytes further for each pair of taps.
struct Lookahead {
  const std::byte* at = nullptr;
  int64_t step = 0;
};

struct ResizeLoops {
  int64_t strip_rows;

  // Transposes `count` bytes of each of strip_rows rows, and reads no others.
  void (*to_columns)(const uint8_t* const* rows, int64_t count,
                     uint8_t* columns);

  // The reverse, in whole tiles.
  void (*to_rows)(const uint8_t* columns, int64_t count, uint8_t* rows,
                  int64_t row_stride);

  // The horizontal pass, on columns. `in` is at the first result's first tap.
  void (*blend_columns)(const uint8_t* in, ColumnSteps in_steps,
                        const Taps& taps, int64_t pixels, int64_t channels,
                        uint8_t* out, ColumnSteps out_steps, Lookahead& ahead);

  // The vertical pass, to `rows` contiguous rows of `count` bytes. `in` is as
  // above. A row that is shorter than a vector is overread.
  void (*blend_rows)(const uint8_t* in, int64_t row_stride, const Taps& taps,
                     int64_t rows, int64_t count, uint8_t* out);
};

ResizeLoops GetResizeLoops();

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_RESIZE_ROWS_H_
