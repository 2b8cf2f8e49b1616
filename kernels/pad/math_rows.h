// The vector loops of the fills that compute.

#ifndef HEADRACE_KERNELS_PAD_MATH_ROWS_H_
#define HEADRACE_KERNELS_PAD_MATH_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/dtype.h"

namespace headrace::internal {

enum class Reduction { kMinimum, kMaximum, kSum };

// Combines `rows` rows of `count` elements into `totals`, element by element
// and in order. NaN spreads.
using FoldLoop = void (*)(const std::byte* in, int64_t stride, int64_t rows,
                          int64_t count, std::byte* totals);

// Takes float32 and float64, and but for a sum the integers.
FoldLoop FindFoldLoop(Reduction reduction, DType dtype);

// Replaces `count` values with 2 * edge - value. `edge_step` is 0 for one edge.
using MirrorLoop = void (*)(const std::byte* edges, int64_t edge_step,
                            std::byte* values, int64_t count);

// Null for bool and the 16-bit floats. Integers wrap.
MirrorLoop FindMirrorLoop(DType dtype);

// In place: down, and half to even.
void FloorAll(double* values, int64_t count);
void RoundAll(double* values, int64_t count);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_MATH_ROWS_H_
