// Order statistics with the bits of NumPy 2.5:
//
//   Percentile(x, {.q = 50});
//   Percentile(image, {.q = {2, 98}, .axis = {0, 1}});
//   NanMedian(table, {.axis = 0});
//
// A slice is the values that are reduced together: they share an index on the
// axes that are not reduced. The result has the axes of `q`, then those axes.
// The input is of any real dtype, strides and alignment, and is never changed.
//
// Dtype. Five methods select a value and keep the dtype: inverted_cdf,
// closest_observation, lower, higher and nearest. The others interpolate, and
// give float64 for integers and bool. Floats keep their dtype under a plain
// number `q` and in a median, and are promoted with a list or an array.
// Quantile with the linear method and an integer `q` also selects a value and
// keeps the dtype.
//
// NaN. One NaN makes its slice's results NaN. The Nan forms leave NaN out
// instead, and give NaN only for a slice that has nothing else.
//
// Unlike in NumPy, the difference of two neighbours never wraps or overflows,
// an infinite neighbour gives NaN only between -inf and inf, and positions are
// always float64. docs/exactness.md has the whole list.
//
// Errors: a complex input, a `q` that is NaN or out of range, an axis that is
// missing, repeated, or reduced and empty, and weights that are negative, not
// finite, all zero in a slice, or given with another method than inverted_cdf.
//
// Cost. A long slice is normally read once, with a few percent of its size as
// scratch. With weights, or dozens of `q`, it is copied and sorted. No input
// takes more than O(n log n).

#ifndef HEADRACE_KERNELS_PERCENTILE_PERCENTILE_H_
#define HEADRACE_KERNELS_PERCENTILE_PERCENTILE_H_

#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/percentile/percentile_params.h"  // IWYU pragma: export

namespace headrace {

absl::StatusOr<Tensor> Percentile(const Tensor& input,
                                  const PercentileParams& params);
absl::StatusOr<Tensor> NanPercentile(const Tensor& input,
                                     const PercentileParams& params);

// The same, with `q` from 0 to 1.
absl::StatusOr<Tensor> Quantile(const Tensor& input,
                                const QuantileParams& params);
absl::StatusOr<Tensor> NanQuantile(const Tensor& input,
                                   const QuantileParams& params);

// The middle value or the mean of the middle pair, which can differ in the last
// bit from the 50th percentile.
absl::StatusOr<Tensor> Median(const Tensor& input,
                              const MedianParams& params = {});
absl::StatusOr<Tensor> NanMedian(const Tensor& input,
                                 const MedianParams& params = {});

// Into `out`, which must pass CheckOutput.
absl::Status PercentileInto(const Tensor& input, const PercentileParams& params,
                            const Tensor& out);
absl::Status NanPercentileInto(const Tensor& input,
                               const PercentileParams& params,
                               const Tensor& out);
absl::Status QuantileInto(const Tensor& input, const QuantileParams& params,
                          const Tensor& out);
absl::Status NanQuantileInto(const Tensor& input, const QuantileParams& params,
                             const Tensor& out);
absl::Status MedianInto(const Tensor& input, const MedianParams& params,
                        const Tensor& out);
absl::Status NanMedianInto(const Tensor& input, const MedianParams& params,
                           const Tensor& out);

Operator PercentileOperator();
Operator NanPercentileOperator();
Operator QuantileOperator();
Operator NanQuantileOperator();
Operator MedianOperator();
Operator NanMedianOperator();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_PERCENTILE_PERCENTILE_H_
