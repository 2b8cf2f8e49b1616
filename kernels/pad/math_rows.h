// The vector loops for pad's statistics, ramps and odd reflection.

#ifndef HEADRACE_KERNELS_PAD_MATH_ROWS_H_
#define HEADRACE_KERNELS_PAD_MATH_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::internal {

enum class Reduction { kMinimum, kMaximum, kSum };

// Combines `rows` rows of `count` elements into `totals`, element by element
// and in order. NaN propagates.
using FoldLoop = void (*)(const std::byte* in, int64_t stride, int64_t rows,
                          int64_t count, std::byte* totals);

// `dtype` is float32 or float64. kMinimum and kMaximum also take integers.
FoldLoop FindFoldLoop(Reduction reduction, DType dtype);

// Replaces `count` values with 2 * edge - value. `edge_step` is 0 for one edge.
using MirrorLoop = void (*)(const std::byte* edges, int64_t edge_step,
                            std::byte* values, int64_t count);

// Null for bool and the 16-bit floats. Integers wrap.
MirrorLoop FindMirrorLoop(DType dtype);

// Both work in place. RoundAll rounds halves to even.
void FloorAll(double* values, int64_t count);
void RoundAll(double* values, int64_t count);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_MATH_ROWS_H_
