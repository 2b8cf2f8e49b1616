#ifndef HEADRACE_TOOLS_CLI_VALUE_SUMMARY_H_
#define HEADRACE_TOOLS_CLI_VALUE_SUMMARY_H_

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/random.h"
#include "headrace/core/status.h"

namespace headrace::cli {

// Statistics of a stream of values, in bounded memory. NaN is counted and left
// out. With no values, each statistic is NaN.
class ValueSummary {
 public:
  // Percentiles are exact for up to `most_kept` values, and for any number of
  // whole values from 0 to 255. Beyond that they come from a random sample.
  explicit ValueSummary(int64_t most_kept) : most_kept_(most_kept) {}

  void Add(absl::Span<const double> values);

  int64_t missing() const { return missing_; }
  double mean() const;
  double deviation() const;  // Of the population.
  bool percentiles_are_exact() const { return only_bytes_ || stride_ == 1; }

  // NumPy's linear method. 0 and 100 are always exact.
  absl::StatusOr<std::vector<double>> Percentiles(
      const std::vector<double>& q) const;

 private:
  void Keep(double value);
  double ByteAtRank(int64_t rank) const;

  int64_t count_ = 0;
  int64_t missing_ = 0;
  double lowest_ = std::numeric_limits<double>::infinity();
  double highest_ = -std::numeric_limits<double>::infinity();

  // The sums are of each value minus `origin_`, the first value, which keeps
  // them small.
  double origin_ = 0;
  double sum_ = 0;
  double sum_of_squares_ = 0;

  bool only_bytes_ = true;
  std::array<int64_t, 256> histogram_ = {};

  int64_t most_kept_;
  std::vector<double> kept_;
  int64_t stride_ = 1;  // The mean distance between kept values.
  int64_t until_next_ = 1;
  RandomStream random_{0};
};

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_VALUE_SUMMARY_H_
