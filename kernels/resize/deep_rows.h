#ifndef HEADRACE_KERNELS_RESIZE_DEEP_ROWS_H_
#define HEADRACE_KERNELS_RESIZE_DEEP_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::internal {

// The weighted sum of `rows` contiguous rows of `count` uint16 or float32,
// added in order in float64.
void WeighRows(DType dtype, const std::byte* in, const double* weights,
               int64_t rows, int64_t count, std::byte* out);

// The same in float32, as PyTorch adds: after the first row, whole groups of
// four have their products rounded, and the rest are fused.
void WeighFloatRows(const float* in, const float* weights, int64_t rows,
                    int64_t count, float* out);

// The four neighbours of each result in a row.
struct Corners {
  const float *upper, *lower;  // All left ones, and then all right ones.
  const float* right_shares;
  float lower_share;
  // Whether each corner gets one weight. If not, rows are blended first.
  bool is_by_corner;
};
void BlendCorners(const Corners& corners, int64_t count, float* out);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_DEEP_ROWS_H_
