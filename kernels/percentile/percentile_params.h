// The parameters of the operators in percentile.h.

#ifndef HEADRACE_KERNELS_PERCENTILE_PERCENTILE_PARAMS_H_
#define HEADRACE_KERNELS_PERCENTILE_PERCENTILE_PARAMS_H_

#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/dtype.h"
#include "headrace/core/enum_names.h"
#include "headrace/core/params.h"
#include "headrace/core/shape.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"

namespace headrace {

// NumPy's methods: the nine of Hyndman and Fan (1996), then four older ones.
enum class PercentileMethod : int8_t {
  kInvertedCdf,
  kAveragedInvertedCdf,
  kClosestObservation,
  kInterpolatedInvertedCdf,
  kHazen,
  kWeibull,
  kLinear,
  kMedianUnbiased,
  kNormalUnbiased,
  kLower,
  kHigher,
  kMidpoint,
  kNearest,
};

constexpr auto EnumNames(PercentileMethod) {
  using enum PercentileMethod;
  return std::to_array<EnumName<PercentileMethod>>({
      {kInvertedCdf, "inverted_cdf"},
      {kAveragedInvertedCdf, "averaged_inverted_cdf"},
      {kClosestObservation, "closest_observation"},
      {kInterpolatedInvertedCdf, "interpolated_inverted_cdf"},
      {kHazen, "hazen"},
      {kWeibull, "weibull"},
      {kLinear, "linear"},
      {kMedianUnbiased, "median_unbiased"},
      {kNormalUnbiased, "normal_unbiased"},
      {kLower, "lower"},
      {kHigher, "higher"},
      {kMidpoint, "midpoint"},
      {kNearest, "nearest"},
  });
}

// `q`: a plain number (`50`), a float64 list (`{2, 98}`) or an array. As in
// NumPy, a list or an array takes part in choosing the result's dtype, and a
// plain number does not.
class QuantileLevels {
 public:
  // Means that `q` was not given, which is an error. An empty vector gives an
  // empty result.
  QuantileLevels() = default;

  QuantileLevels(double level) : values_(1, level), plain_(true) {}
  template <std::integral T>
  QuantileLevels(T level)
      : values_(1, static_cast<double>(level)),
        dtype_(DType::kInt64),
        plain_(true) {}
  QuantileLevels(std::initializer_list<double> levels)
      : values_(levels), shape_(1, std::ssize(levels)) {}
  QuantileLevels(const std::vector<double>& levels)
      : values_(levels), shape_(1, std::ssize(levels)) {}

  // From a number, nested lists or a Tensor, of at most two axes.
  static absl::StatusOr<QuantileLevels> From(const Value& value);

  bool is_given() const { return !values_.empty() || !shape_.empty(); }
  bool is_plain() const { return plain_; }
  absl::Span<const double> values() const { return values_; }  // Row-major.
  Dims shape() const { return shape_; }
  DType dtype() const { return dtype_; }

 private:
  std::vector<double> values_;
  std::vector<int64_t> shape_;
  DType dtype_ = DType::kFloat64;
  bool plain_ = false;
};

// `axis`: all axes (the default), one (`-1`) or several (`{0, 1}`). An empty
// vector reduces nothing.
class ReducedAxes {
 public:
  ReducedAxes() = default;
  template <std::integral T>
  ReducedAxes(T axis) : list_(1, static_cast<int64_t>(axis)), all_(false) {}
  ReducedAxes(std::initializer_list<int64_t> axes) : list_(axes), all_(false) {}
  ReducedAxes(const std::vector<int64_t>& axes) : list_(axes), all_(false) {}

  bool is_all() const { return all_; }
  Dims list() const { return list_; }

 private:
  std::vector<int64_t> list_;
  bool all_ = true;
};

struct PercentileParams {
  QuantileLevels q;  // From 0 to 100.
  ReducedAxes axis;
  PercentileMethod method = PercentileMethod::kLinear;
  bool keepdims = false;
  std::optional<Tensor> weights;
  bool overwrite_input = false;  // NumPy's; it has no effect.

  void Declare(ParamList& list);
};

struct QuantileParams {
  QuantileLevels q;  // From 0 to 1.
  ReducedAxes axis;
  PercentileMethod method = PercentileMethod::kLinear;
  bool keepdims = false;
  std::optional<Tensor> weights;
  bool overwrite_input = false;  // NumPy's; it has no effect.

  void Declare(ParamList& list);
};

struct MedianParams {
  ReducedAxes axis;
  bool keepdims = false;
  bool overwrite_input = false;  // NumPy's; it has no effect.

  void Declare(ParamList& list);
};

}  // namespace headrace

#endif  // HEADRACE_KERNELS_PERCENTILE_PERCENTILE_PARAMS_H_
