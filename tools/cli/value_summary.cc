#include "headrace/tools/cli/value_summary.h"

#include <algorithm>
#include <cmath>

#include "headrace/kernels/percentile/percentile.h"

namespace headrace::cli {

void ValueSummary::Add(absl::Span<const double> values) {
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    if (std::isnan(value)) {
      ++missing_;
      continue;
    }
    if (count_++ == 0 && std::isfinite(value)) origin_ = value;
    sum += value - origin_;
    squares += (value - origin_) * (value - origin_);
    lowest_ = std::min(lowest_, value);
    highest_ = std::max(highest_, value);
    only_bytes_ = only_bytes_ && value >= 0 && value <= 255 &&
                  value == static_cast<int>(value);
    if (only_bytes_) ++histogram_[static_cast<int>(value)];
    if (--until_next_ == 0) Keep(value);
  }
  sum_ += sum;
  sum_of_squares_ += squares;
}

// The gaps are random, because a fixed stride would keep the same few columns
// of every image.
void ValueSummary::Keep(double value) {
  if (std::ssize(kept_) >= most_kept_) {
    std::erase_if(kept_, [&](double) { return random_.Chance(0.5); });
    stride_ *= 2;
  }
  kept_.push_back(value);
  until_next_ = stride_ == 1
                    ? 1
                    : 1 + static_cast<int64_t>(random_.Below(2 * stride_ - 1));
}

double ValueSummary::mean() const {
  return origin_ + sum_ / static_cast<double>(count_);
}

double ValueSummary::deviation() const {
  const double shift = sum_ / static_cast<double>(count_);
  return std::sqrt(std::max(
      sum_of_squares_ / static_cast<double>(count_) - shift * shift, 0.0));
}

double ValueSummary::ByteAtRank(int64_t rank) const {
  int value = 0;
  for (; rank >= histogram_[value]; ++value) rank -= histogram_[value];
  return value;
}

absl::StatusOr<std::vector<double>> ValueSummary::Percentiles(
    const std::vector<double>& q) const {
  std::vector<double> result(q.size(), std::nan(""));
  if (count_ == 0) return result;
  if (only_bytes_) {
    for (size_t i = 0; i < q.size(); ++i) {
      const double position = static_cast<double>(count_ - 1) * (q[i] / 100);
      const auto rank = static_cast<int64_t>(position);
      result[i] = std::lerp(ByteAtRank(rank),
                            ByteAtRank(std::min(rank + 1, count_ - 1)),
                            position - std::floor(position));
    }
    return result;
  }
  ABSL_ASSIGN_OR_RETURN(
      const Tensor kept,
      Tensor::Wrap(kept_.data(), DType::kFloat64, {std::ssize(kept_)}));
  ABSL_ASSIGN_OR_RETURN(const Tensor found, Percentile(kept, {.q = q}));
  for (size_t i = 0; i < q.size(); ++i)
    result[i] = q[i] == 0     ? lowest_
                : q[i] == 100 ? highest_
                              : found.values<double>()[i];
  return result;
}

}  // namespace headrace::cli
