#include "headrace/kernels/pad/fill.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "headrace/kernels/pad/arithmetic.h"
#include "headrace/kernels/pad/statistics.h"
#include "headrace/kernels/pad/views.h"
#include "headrace/kernels/transpose/strided.h"

namespace headrace::internal {
namespace {

// The filled part of an axis, which grows until it is the whole.
class Filler {
 public:
  Filler(const PadPlan& plan, const Tensor& region, int axis)
      : plan_(plan),
        pad_(plan.axes[axis]),
        region_(region),
        axis_(axis),
        length_(region.shape()[axis]),
        size_(length_ - pad_.growth()),
        begin_(pad_.before.width),
        end_(begin_ + size_) {}

  absl::Status Run() {
    switch (plan_.mode) {
      case PadMode::kEmpty:
        break;
      case PadMode::kConstant:
        return Constants();
      case PadMode::kEdge:
        Edges();
        break;
      case PadMode::kReflect:
      case PadMode::kSymmetric:
      case PadMode::kWrap:
        if (size_ > 1) return Repeat();
        Edges();
        break;
      case PadMode::kLinearRamp:
        return Ramps();
      case PadMode::kMinimum:
      case PadMode::kMaximum:
      case PadMode::kMean:
      case PadMode::kMedian:
        return Statistics();
    }
    return absl::OkStatus();
  }

 private:
  enum Side { kBefore, kAfter };
  static constexpr Side kSides[] = {kBefore, kAfter};

  const PadSide& Of(Side side) const {
    return side == kBefore ? pad_.before : pad_.after;
  }
  int64_t Missing(Side side) const {
    return side == kBefore ? begin_ : length_ - end_;
  }

  // The `count` filled entries nearest to a side, after the first `skip`.
  Tensor Nearest(Side side, int64_t count, int64_t skip = 0) const {
    return region_.Slice(
        axis_, side == kBefore ? begin_ + skip : end_ - skip - count, count);
  }

  void Extend(Side side, const Tensor& values) {
    const int64_t count = values.shape()[axis_];
    const int64_t at =
        side == kBefore ? begin_ -= count : (end_ += count) - count;
    CopyStrided(values, region_.mutable_data() + at * region_.strides()[axis_],
                region_.strides());
  }

  absl::Status Constants() {
    ABSL_RETURN_IF_ERROR(
        FillConstant(pad_.before, region_.Slice(axis_, 0, begin_)));
    return FillConstant(pad_.after, region_.Slice(axis_, end_, length_ - end_));
  }

  void Edges() {
    for (const Side side : kSides)
      Extend(side, Repeated(Nearest(side, 1), axis_, Missing(side)));
  }

  // Each round copies whole periods of what is filled, so the part triples. Odd
  // reflection of floats has NumPy's bits only in exactly these rounds.
  absl::Status Repeat() {
    const int64_t skip = plan_.mode == PadMode::kReflect ? 1 : 0,
                  period = size_ - skip;
    while (end_ - begin_ < length_) {
      const int64_t most = (end_ - begin_ - skip) / period * period;
      for (const Side side : kSides) {
        const int64_t count = std::min(most, Missing(side));
        if (count == 0) continue;
        if (plan_.mode == PadMode::kWrap) {
          Extend(side, Nearest(side, count, most - count));
        } else {
          Extend(side, Reversed(Nearest(side, count, skip), axis_));
          if (plan_.odd)
            ABSL_RETURN_IF_ERROR(
                MirrorValues(Repeated(Nearest(side, 1, count), axis_, count),
                             Nearest(side, count)));
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status Ramps() {
    for (const Side side : kSides) {
      if (Missing(side) == 0) continue;
      ABSL_ASSIGN_OR_RETURN(const Tensor ramp,
                            Ramp(Nearest(side, 1), axis_, Missing(side),
                                 Of(side).end, plan_.ramp_precision));
      Extend(side, side == kBefore ? ramp : Reversed(ramp, axis_));
    }
    return absl::OkStatus();
  }

  absl::Status Statistics() {
    const bool shared =
        pad_.before.stat_length == size_ && pad_.after.stat_length == size_;
    std::optional<Tensor> statistic;
    for (const Side side : kSides) {
      if (Missing(side) == 0) continue;
      if (!shared || !statistic.has_value()) {
        ABSL_ASSIGN_OR_RETURN(
            statistic,
            Statistic(Nearest(side, Of(side).stat_length), axis_, plan_.mode));
      }
      Extend(side, Repeated(*statistic, axis_, Missing(side)));
    }
    return absl::OkStatus();
  }

  const PadPlan& plan_;
  const PadAxis& pad_;
  const Tensor& region_;
  const int axis_;
  const int64_t length_, size_;  // With and without the padding.
  int64_t begin_, end_;
};

}  // namespace

absl::Status FillAxis(const PadPlan& plan, const Tensor& region, int axis) {
  if (plan.axes[axis].growth() == 0 || region.size() == 0)
    return absl::OkStatus();
  return Filler(plan, region, axis).Run();
}

absl::Status FillConstant(const PadSide& side, const Tensor& region) {
  ABSL_ASSIGN_OR_RETURN(
      const Tensor values,
      Tensor::Wrap(side.constant.data(), region.dtype(), region.shape(),
                   Strides(region.rank(), 0)));
  CopyStrided(values, region.mutable_data(), region.strides());
  return absl::OkStatus();
}

}  // namespace headrace::internal
