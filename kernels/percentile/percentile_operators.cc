#include "headrace/core/operator.h"
#include "headrace/kernels/percentile/percentile.h"

namespace headrace {
namespace {

constexpr AsciiText kPercentileDTypes =
    "Any but complex. The methods inverted_cdf, closest_observation, lower, "
    "higher and nearest select a value and keep the dtype. The others "
    "interpolate: integers and bool give float64, and floats keep their dtype "
    "if q is a plain number and are promoted with q otherwise.";

constexpr AsciiText kMedianDTypes =
    "Any but complex. Floats keep their dtype, and integers and bool give "
    "float64.";

constexpr Operator::Text kPercentile = {
    .name = "percentile",
    .summary =
        "The value below which q percent of the values lie, as "
        "numpy.percentile.",
    .details =
        "The values that share an index on the axes that stay form a slice. "
        "The result has the axes of q, then those that stay. One NaN makes all "
        "results of its slice NaN. Reducing an empty axis is an error.\n\n"
        "With weights, the result is the first value at which the running "
        "share of the weights reaches q. They must be finite, not negative, "
        "and not all zero in a slice.\n\n"
        "Unlike in NumPy, the difference of two neighbours never wraps or "
        "overflows, and an infinite neighbour gives NaN only between -inf and "
        "inf.",
    .dtypes = kPercentileDTypes,
};

constexpr Operator::Text kNanPercentile = {
    .name = "nanpercentile",
    .summary =
        "Percentiles of the values that are not NaN, as numpy.nanpercentile.",
    .details =
        "As percentile, but each slice leaves out its NaN values, with their "
        "weights. A slice that has nothing else gives NaN.",
    .dtypes = kPercentileDTypes,
};

constexpr Operator::Text kQuantile = {
    .name = "quantile",
    .summary =
        "The value below which the fraction q of the values lie, as "
        "numpy.quantile.",
    .details =
        "As percentile, with q from 0 to 1. With the linear method, an integer "
        "q selects the least or greatest value and keeps the dtype.",
    .dtypes = kPercentileDTypes,
};

constexpr Operator::Text kNanQuantile = {
    .name = "nanquantile",
    .summary =
        "Quantiles of the values that are not NaN, as numpy.nanquantile.",
    .details =
        "As quantile, but each slice leaves out its NaN values, with their "
        "weights. A slice that has nothing else gives NaN.",
    .dtypes = kPercentileDTypes,
};

constexpr Operator::Text kMedian = {
    .name = "median",
    .summary =
        "The middle value, or the mean of the middle pair, as numpy.median.",
    .details =
        "The values that share an index on the axes that stay form a slice. "
        "One NaN makes its slice's median NaN. Reducing an empty axis is an "
        "error. The mean of a pair can differ in the last bit from the 50th "
        "percentile.",
    .dtypes = kMedianDTypes,
};

constexpr Operator::Text kNanMedian = {
    .name = "nanmedian",
    .summary = "The median of the values that are not NaN, as numpy.nanmedian.",
    .details =
        "As median, but each slice leaves out its NaN values. A slice that has "
        "nothing else gives NaN.",
    .dtypes = kMedianDTypes,
};

}  // namespace

Operator PercentileOperator() {
  return MakeOperator<kPercentile, PercentileParams, Percentile,
                      PercentileInto>();
}

Operator NanPercentileOperator() {
  return MakeOperator<kNanPercentile, PercentileParams, NanPercentile,
                      NanPercentileInto>();
}

Operator QuantileOperator() {
  return MakeOperator<kQuantile, QuantileParams, Quantile, QuantileInto>();
}

Operator NanQuantileOperator() {
  return MakeOperator<kNanQuantile, QuantileParams, NanQuantile,
                      NanQuantileInto>();
}

Operator MedianOperator() {
  return MakeOperator<kMedian, MedianParams, Median, MedianInto>();
}

Operator NanMedianOperator() {
  return MakeOperator<kNanMedian, MedianParams, NanMedian, NanMedianInto>();
}

}  // namespace headrace
