// Permutes the axes of a tensor, into a new row-major one.
//
//   Transpose(nhwc, {.axes = {{0, 3, 1, 2}}});  // NCHW

#ifndef HEADRACE_KERNELS_TRANSPOSE_TRANSPOSE_H_
#define HEADRACE_KERNELS_TRANSPOSE_TRANSPOSE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/core/operator.h"
#include "headrace/core/params.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"

namespace headrace {

struct TransposeParams {
  std::optional<std::vector<int64_t>> axes;

  void Declare(ParamList& list) {
    list.Optional("axes", axes,
                  "For each axis of the result, the input's axis that it is. "
                  "Negative axes count from the end. None reverses the axes.");
  }
};

// Takes every dtype and any strides. `axes` must name each axis once. The
// result never shares memory with the input.
absl::StatusOr<Tensor> Transpose(const Tensor& input,
                                 const TransposeParams& params = {});
absl::Status TransposeInto(const Tensor& input, const TransposeParams& params,
                           const Tensor& out);

Operator TransposeOperator();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_TRANSPOSE_TRANSPOSE_H_
