#ifndef HEADRACE_TESTS_REFERENCE_PAD_H_
#define HEADRACE_TESTS_REFERENCE_PAD_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/pad_params.h"

namespace headrace::reference {

using Widths = std::vector<std::pair<int64_t, int64_t>>;

// Pad, one element at a time, in a mode that only copies: constant, edge, wrap,
// or even reflect and symmetric. `constant` is one element.
Tensor PadByCopying(const Tensor& input, const Widths& widths, PadMode mode,
                    const Tensor& constant);

// Pad in a mode that computes, for values that no order of summation rounds.
Tensor PadWithStatistic(const Tensor& input, const Widths& widths, PadMode mode,
                        int64_t stat_length);

}  // namespace headrace::reference

#endif  // HEADRACE_TESTS_REFERENCE_PAD_H_
