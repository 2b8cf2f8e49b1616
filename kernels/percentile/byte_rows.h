// Counting the bytes in each column of a grid.

#ifndef HEADRACE_KERNELS_PERCENTILE_BYTE_ROWS_H_
#define HEADRACE_KERNELS_PERCENTILE_BYTE_ROWS_H_

#include <array>
#include <cstdint>

#include "headrace/kernels/percentile/key_rows.h"

namespace headrace::percentile {

// A counter for each byte value. The padding keeps equal bytes of neighbouring
// tables in different cache sets.
using ByteTable = std::array<uint32_t, 256 + 16>;

// Counts each column in a table of its own.
void CountBytes(Grid grid, ByteTable* tables);

inline constexpr int64_t kColumnStep = 32;
inline constexpr int64_t kLimitStep = 4;

// `limits` and `counts` are as wide as the grid and have `limit_count` rows, a
// multiple of kLimitStep. The grid's columns are adjacent, and their number is
// a multiple of kColumnStep. Adds to each count how many bytes of its column,
// after an exclusive or with `flip`, are above its limit.
void CountBytesAbove(Grid grid, uint8_t flip, const uint8_t* limits,
                     int64_t limit_count, uint32_t* counts);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_BYTE_ROWS_H_
