#include "headrace/kernels/percentile/positions.h"

#include <algorithm>

#include "hwy/contrib/sort/vqsort.h"

namespace headrace::percentile {
namespace {

// A negative index gives rank -1.
Position Split(double index) {
  if (index < 0) return {-1, 0};
  const auto rank = static_cast<int64_t>(index);
  return {rank, index - static_cast<double>(rank)};
}

// The order of operations is NumPy's, and decides the last bit.
Position Unclamped(PercentileMethod method, double p, double n) {
  const auto plotting = [&](double alpha, double beta) {
    return Split(n * p + (alpha + p * (1 - alpha - beta)) - 1);
  };
  const Position linear = Split((n - 1) * p);
  using enum PercentileMethod;
  switch (method) {
    case kInvertedCdf:
      return {Split(n * p - 1).upper_rank(), 0};
    case kAveragedInvertedCdf: {
      const Position step = Split(n * p - 1);
      return {step.upper_rank(), step.weight == 0 ? 0.5 : 0};
    }
    case kClosestObservation: {
      const Position step = Split(n * p - 1 - 0.5);
      return {
          step.weight == 0 && step.rank % 2 == 1 ? step.rank : step.rank + 1,
          0};
    }
    case kInterpolatedInvertedCdf:
      return plotting(0, 1);
    case kHazen:
      return plotting(0.5, 0.5);
    case kWeibull:
      return plotting(0, 0);
    case kMedianUnbiased:
      return plotting(1 / 3.0, 1 / 3.0);
    case kNormalUnbiased:
      return plotting(3 / 8.0, 3 / 8.0);
    case kLower:
      return {linear.rank, 0};
    case kHigher:
      return {linear.upper_rank(), 0};
    case kMidpoint:
      return {linear.rank, linear.weight == 0 ? 0 : 0.5};
    case kNearest: {
      const bool up =
          linear.weight == 0.5 ? linear.rank % 2 == 1 : linear.weight > 0.5;
      return {linear.rank + (up ? 1 : 0), 0};
    }
    case kLinear:
      break;
  }
  return linear;
}

}  // namespace

bool Selects(PercentileMethod method) {
  using enum PercentileMethod;
  return method == kInvertedCdf || method == kClosestObservation ||
         method == kLower || method == kHigher || method == kNearest;
}

Position Locate(PercentileMethod method, double fraction, int64_t count) {
  const Position position =
      Unclamped(method, fraction, static_cast<double>(count));
  if (position.rank < 0) return {0, 0};
  if (position.rank >= count - 1) return {count - 1, 0};
  return position;
}

void Ranks::SetCount(int64_t count) {
  if (count == count_) return;
  count_ = count;
  positions_.clear();
  needed_.clear();
  for (const double fraction : fractions_) {
    const Position position =
        positions_.emplace_back(Locate(method_, fraction, count));
    needed_.push_back(position.rank);
    needed_.push_back(position.upper_rank());
  }
  if (!std::ranges::is_sorted(needed_))
    hwy::VQSort(needed_.data(), needed_.size(), hwy::SortAscending());
  needed_.erase(std::unique(needed_.begin(), needed_.end()), needed_.end());
}

size_t Ranks::IndexOf(int64_t rank) const {
  return std::ranges::lower_bound(needed_, rank) - needed_.begin();
}

}  // namespace headrace::percentile
