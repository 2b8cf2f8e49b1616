// Widens the axes of a tensor, with the modes and the bits of numpy.pad:
//
//   Pad(x, {.pad_width = 1});
//   Pad(chw, {.pad_width = {{0, 0}, {4, 4}, {4, 4}},
//             .mode = PadMode::kReflect});
//   Pad(tokens, {.pad_width = {0, 12}, .constant_values = -100});
//
// The input has any dtype, rank, strides and alignment, and a width may exceed
// its axis. The result is a new row-major tensor of the same dtype.
//
// Axes are padded first to last, and each sees the padding of the earlier ones.
// So a corner takes the later axis's constant.
//
// In an integer dtype, a constant truncates, a ramp rounds down, a mean or
// median rounds half to even, and odd reflection wraps. NaN spreads through the
// four statistics. Complex numbers order by real part, then imaginary part.
//
// Errors: a negative width, an option of another mode, a stat_length below 1, a
// constant or end value that an integer dtype cannot hold, and widening an
// empty axis in a mode that needs its elements.

#ifndef HEADRACE_KERNELS_PAD_PAD_H_
#define HEADRACE_KERNELS_PAD_PAD_H_

#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/pad_params.h"  // IWYU pragma: export

namespace headrace {

absl::StatusOr<Tensor> Pad(const Tensor& input, const PadParams& params);
absl::Status PadInto(const Tensor& input, const PadParams& params,
                     const Tensor& out);

Operator PadOperator();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_PAD_PAD_H_
