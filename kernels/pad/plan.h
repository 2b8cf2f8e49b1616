// PadParams, checked against one input and resolved for each side of each axis.

#ifndef HEADRACE_KERNELS_PAD_PLAN_H_
#define HEADRACE_KERNELS_PAD_PLAN_H_

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/pad_params.h"

namespace headrace::internal {

struct PadSide {
  int64_t width = 0;
  int64_t stat_length = 0;                  // At most the axis's length.
  std::array<std::byte, 16> constant = {};  // One element.
  std::complex<double> end;
};

struct PadAxis {
  PadSide before, after;

  int64_t growth() const { return before.width + after.width; }
};

struct PadPlan {
  PadMode mode = PadMode::kConstant;
  bool odd = false;

  // Whether the fill only copies, and the axes may come in any order.
  bool commutes = false;

  // The precision in which NumPy computes a ramp, or each part of a complex
  // one.
  DType ramp_precision = DType::kFloat64;

  std::vector<PadAxis> axes;
  Shape shape;  // Of the result.
};

absl::StatusOr<PadPlan> PlanPad(const Tensor& input, const PadParams& params);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_PLAN_H_
