// From order statistics to results, with NumPy's roundings.

#ifndef HEADRACE_KERNELS_PERCENTILE_ESTIMATOR_H_
#define HEADRACE_KERNELS_PERCENTILE_ESTIMATOR_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "headrace/core/dtype.h"
#include "headrace/kernels/percentile/percentile_params.h"
#include "headrace/kernels/percentile/positions.h"

namespace headrace::percentile {

// What is asked of every slice.
struct Question {
  absl::Span<const double> fractions;  // The quantiles, in [0, 1].
  PercentileMethod method;
  bool omit_nan;
  bool is_median;      // Take the mean of the two middle values.
  DType weight_dtype;  // A position's weight is rounded to this float first.
  DType result_dtype;
};

// `value` rounded to the float type `dtype`.
double RoundTo(DType dtype, double value);

// Where results go: `count` of them from the index `first`, `step` apart.
struct ResultRun {
  int64_t first, step = 0, count = 1;
};

template <class Key>
class Estimator {
 public:
  // `results` has a row of `slice_count` for each quantile.
  Estimator(const Question& question, DType input_dtype, int64_t slice_count,
            std::byte* results);

  const Question& question() const { return question_; }
  Ranks NewRanks() const {
    return Ranks(question_.method, question_.fractions);
  }

  // How many of a slice's values are ranked, or 0 if its results are NaN.
  int64_t UsableCount(int64_t length, int64_t nan_count) const {
    return nan_count == 0 || question_.omit_nan ? length - nan_count : 0;
  }

  // Writes one quantile of several slices. `lower` and `upper` hold each
  // slice's keys on either side of the quantile, and are the same at weight 0.
  void Write(size_t quantile, ResultRun run, double weight, const Key* lower,
             const Key* upper) const;

  // Writes every quantile of one slice, from the keys of `ranks.needed()`.
  void WriteSlice(int64_t index, const Ranks& ranks, const Key* keys) const;
  void WriteNan(int64_t index) const;

  // The operands of one row of results.
  struct Row;

 private:
  Question question_;
  int64_t slice_count_;
  std::byte* results_;
  void (*write_row_)(const Row&) = nullptr;
};

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_ESTIMATOR_H_
