#ifndef HEADRACE_TESTS_REFERENCE_PERCENTILE_H_
#define HEADRACE_TESTS_REFERENCE_PERCENTILE_H_

#include <cstdint>
#include <vector>

#include "headrace/core/tensor.h"

namespace headrace::reference {

// Sorts each slice as float64. The result is float64, with a row for each of
// `fractions` and a column for each slice. It holds the value of rank
// floor((n - 1) * fraction), or with `interpolate` the linear method's.
Tensor Quantiles(const Tensor& input, const std::vector<int64_t>& axes,
                 const std::vector<double>& fractions, bool interpolate,
                 bool omit_nan);

}  // namespace headrace::reference

#endif  // HEADRACE_TESTS_REFERENCE_PERCENTILE_H_
