// Making and arranging keys. Key is int32_t or int64_t, and a pitch counts the
// keys from one row to the next.

#ifndef HEADRACE_KERNELS_PERCENTILE_KEY_ROWS_H_
#define HEADRACE_KERNELS_PERCENTILE_KEY_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::percentile {

// A 2-D array of elements. Its strides are in bytes.
struct Grid {
  const std::byte* data;
  int64_t rows, row_stride;
  int64_t columns, column_stride;
};

// Writes a row of keys for each row of `grid`. Returns whether it met NaN.
template <class Key>
bool LoadKeys(DType dtype, Grid grid, Key* keys, int64_t pitch);

// TransposeKeys rounds `rows` up to a multiple of this.
inline constexpr int64_t kTransposeStep = 4;

// `from` has `rows` rows of `columns` keys, without gaps. Rows up to the next
// multiple of kTransposeStep are moved too, and up to kTransposeStep keys past
// their end are read.
template <class Key>
void TransposeKeys(const Key* from, int64_t rows, int64_t columns, Key* to,
                   int64_t pitch);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_KEY_ROWS_H_
