#include "headrace/kernels/pad/pad.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "headrace/core/threads.h"
#include "headrace/core/try_parallel_for.h"
#include "headrace/kernels/pad/fill.h"
#include "headrace/kernels/pad/pad_rows.h"
#include "headrace/kernels/pad/plan.h"
#include "headrace/kernels/pad/row_recipe.h"
#include "headrace/kernels/pad/views.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/kernels/transpose/strided.h"

namespace headrace {
namespace {

using internal::PadPlan;

constexpr Operator::Text kText = {
    .name = "pad",
    .summary = "Widens the axes, in any of numpy.pad's modes.",
    .details =
        "constant fills with a value, and edge with the nearest element. "
        "reflect mirrors the axis without its edge element, symmetric with it, "
        "and wrap repeats the axis. "
        "linear_ramp runs from an end value to the edge. minimum, maximum, "
        "mean and median fill with that statistic. empty promises no "
        "values.\n\n"
        "A width may exceed its axis. Axes are padded first to last, and each "
        "sees the padding of the earlier ones. An option of another mode is an "
        "error.\n\n"
        "In an integer dtype a constant truncates, a ramp rounds down, and a "
        "mean or median rounds half to even. A constant or end value outside "
        "the dtype's range is an error.",
    .dtypes = "Any dtype, which the result keeps.",
};

// A block of the result stays in cache from the first pass over it to the last.
constexpr int64_t kBlockBytes = 128 << 10;
constexpr int64_t kBytesPerTask = 1 << 20;

// Places the input in the result, then fills one axis after another.
class Padder {
 public:
  Padder(const Tensor& input, const PadPlan& plan)
      : plan_(plan), last_(input.rank() - 1) {
    while (last_ >= 0 && plan.axes[last_].growth() == 0) --last_;
    if (last_ >= 0) recipe_ = internal::PlanRows(input, plan, last_);
  }

  // Splits the leading axes that do not grow, from `axis` on, into blocks. A
  // ramp is not split: its rounding depends on all lanes (see FillRamp).
  absl::Status Run(const Tensor& input, const Tensor& out, int axis = 0) const {
    if (axis >= last_ || plan_.axes[axis].growth() != 0 ||
        plan_.mode == PadMode::kLinearRamp ||
        out.byte_size() <= 2 * kBlockBytes)
      return RunBlock(input, out);
    const int64_t entry_bytes = out.strides()[axis],
                  step = std::max<int64_t>(1, kBlockBytes / entry_bytes);
    return TryParallelFor(
        out.shape()[axis], kBytesPerTask / entry_bytes,
        [&](int64_t begin, int64_t end) -> absl::Status {
          for (int64_t at = begin; at < end; at += step) {
            const int64_t count = std::min(step, end - at);
            ABSL_RETURN_IF_ERROR(Run(input.Slice(axis, at, count),
                                     out.Slice(axis, at, count), axis + 1));
          }
          return absl::OkStatus();
        });
  }

 private:
  // `out` without the padding of the axes in [begin, end).
  Tensor Inside(const Tensor& out, int begin, int end) const {
    Shape shape = out.shape();
    int64_t offset = 0;
    for (int axis = begin; axis < end; ++axis) {
      shape[axis] -= plan_.axes[axis].growth();
      offset += plan_.axes[axis].before.width * out.strides()[axis];
    }
    return out.View(std::move(shape), out.strides(), offset);
  }

  // Whether to fill all of `out` with the constant and then copy the input over
  // it. That beats filling each side if rows are short or the input is a small
  // part of the result.
  bool FillsFirst(const Tensor& input, const Tensor& out) const {
    constexpr int64_t kShortRow = 64;
    return plan_.mode == PadMode::kConstant && plan_.commutes && last_ >= 0 &&
           !recipe_.has_value() &&
           (out.shape()[last_] * out.strides()[last_] <= kShortRow ||
            input.size() <= out.size() / 8);
  }

  absl::Status RunBlock(const Tensor& input, const Tensor& out) const {
    const bool fills_first = FillsFirst(input, out);
    if (fills_first) {
      const auto& [before, after] = plan_.axes[last_];
      ABSL_RETURN_IF_ERROR(
          internal::FillConstant(before.width > 0 ? before : after, out));
    }
    if (recipe_.has_value()) {
      PlaceRows(input, Inside(out, 0, last_));
    } else {
      CopyStrided(input, Inside(out, 0, last_ + 1).mutable_data(),
                  out.strides());
    }
    if (fills_first) return absl::OkStatus();
    if (plan_.commutes) {
      // With the last axis first, each axis copies whole, contiguous slabs.
      for (int axis = recipe_.has_value() ? last_ - 1 : last_; axis >= 0;
           --axis)
        ABSL_RETURN_IF_ERROR(FillAxis(plan_, Inside(out, 0, axis), axis));
    } else {
      for (int axis = 0; axis <= last_; ++axis)
        ABSL_RETURN_IF_ERROR(
            FillAxis(plan_, Inside(out, axis + 1, last_ + 1), axis));
    }
    return absl::OkStatus();
  }

  void PlaceRows(const Tensor& input, const Tensor& out) const {
    int axis = last_ - 1;  // The axis whose rows PadRows steps through.
    while (axis > 0 && input.shape()[axis] == 1) --axis;
    const Strides &from = input.strides(), &to = out.strides();
    ParallelFor(input.shape()[0], kBytesPerTask / to[0],
                [&](int64_t begin, int64_t end) {
                  Shape shape = input.shape();
                  shape[0] = end - begin;
                  internal::ForEachIndex(
                      Dims(shape).first(axis), input.data() + begin * from[0],
                      from, out.mutable_data() + begin * to[0], to,
                      [&](const std::byte* in, std::byte* rows) {
                        PadRows(*recipe_, in, from[axis], rows, to[axis],
                                shape[axis]);
                      });
                });
  }

  const PadPlan& plan_;
  int last_;  // The last axis that grows, or -1.
  std::optional<internal::RowRecipe> recipe_;
};

absl::Status Execute(const Tensor& input, const PadPlan& plan,
                     const Tensor& out) {
  if (out.size() == 0) return absl::OkStatus();
  // In the caller's `out`, an axis of size 1 may have any stride, so recompute
  // the strides.
  return Padder(input, plan)
      .Run(input, out.View(out.shape(),
                           RowMajorStrides(out.shape(), out.element_size())));
}

absl::StatusOr<Tensor> PadNew(const Tensor& input, const PadParams& params) {
  ABSL_ASSIGN_OR_RETURN(PadPlan plan, internal::PlanPad(input, params));
  if (plan.mode == PadMode::kEmpty) {
    // Fill with zeros: a pooled buffer holds earlier results, which must not
    // leak into an output file.
    plan.mode = PadMode::kConstant;
    plan.commutes = true;
  }
  ABSL_ASSIGN_OR_RETURN(Tensor out,
                        Tensor::Allocate(input.dtype(), plan.shape));
  ABSL_RETURN_IF_ERROR(Execute(input, plan, out));
  return out;
}

}  // namespace

absl::StatusOr<Tensor> Pad(const Tensor& input, const PadParams& params) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  absl::StatusOr<Tensor> out = PadNew(input, params);
  if (!out.ok()) return WithContext(out.status(), "pad");
  return out;
}

absl::Status PadInto(const Tensor& input, const PadParams& params,
                     const Tensor& out) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  const absl::StatusOr<PadPlan> plan = internal::PlanPad(input, params);
  absl::Status status =
      plan.ok() ? CheckOutput(out, input.dtype(), plan->shape, input)
                : plan.status();
  if (status.ok()) status = Execute(input, *plan, out);
  return WithContext(status, "pad");
}

Operator PadOperator() {
  return MakeOperator<kText, PadParams, Pad, PadInto>();
}

}  // namespace headrace
