// Gives a tensor another shape. Elements keep their row-major order, and every
// dtype is accepted. The result is a view of the input wherever the strides
// allow, as they always do for a contiguous input, and otherwise a row-major
// copy. The `...Into` forms always copy.
//
//   Reshape(x, {.shape = {-1, 0, 3, 2}});  // [2,4,6] becomes [2,4,3,2].

#ifndef HEADRACE_KERNELS_RESHAPE_RESHAPE_H_
#define HEADRACE_KERNELS_RESHAPE_RESHAPE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/core/operator.h"
#include "headrace/core/params.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"

namespace headrace {

struct ReshapeParams {
  std::vector<int64_t> shape;
  bool allow_zero = false;

  void Declare(ParamList& list) {
    list.Required(
        "shape", shape,
        "The new sizes. One may be -1, which is inferred. A 0 copies the size "
        "of the input's axis at that position, unless the input is empty.");
    list.Optional("allow_zero", allow_zero,
                  "Whether a 0 is always a size of zero, as in NumPy.");
  }
};

absl::StatusOr<Tensor> Reshape(const Tensor& input,
                               const ReshapeParams& params);
absl::Status ReshapeInto(const Tensor& input, const ReshapeParams& params,
                         const Tensor& out);

struct SqueezeParams {
  std::optional<std::vector<int64_t>> axis;

  void Declare(ParamList& list) {
    list.Optional(
        "axis", axis,
        "The axes to remove, each of size 1. None removes all of size 1.");
  }
};

// Always a view.
absl::StatusOr<Tensor> Squeeze(const Tensor& input,
                               const SqueezeParams& params = {});
absl::Status SqueezeInto(const Tensor& input, const SqueezeParams& params,
                         const Tensor& out);

struct UnsqueezeParams {
  std::vector<int64_t> axis;

  void Declare(ParamList& list) {
    list.Required("axis", axis, "Where the new axes stand in the result.");
  }
};

// Always a view.
absl::StatusOr<Tensor> Unsqueeze(const Tensor& input,
                                 const UnsqueezeParams& params);
absl::Status UnsqueezeInto(const Tensor& input, const UnsqueezeParams& params,
                           const Tensor& out);

struct FlattenParams {
  int64_t start_axis = 0;
  int64_t stop_axis = -1;

  void Declare(ParamList& list) {
    list.Optional("start_axis", start_axis, "The first axis to merge.");
    list.Optional("stop_axis", stop_axis, "The last axis to merge.");
  }
};

// A scalar counts as shape [1].
absl::StatusOr<Tensor> Flatten(const Tensor& input,
                               const FlattenParams& params = {});
absl::Status FlattenInto(const Tensor& input, const FlattenParams& params,
                         const Tensor& out);

Operator ReshapeOperator();
Operator SqueezeOperator();
Operator UnsqueezeOperator();
Operator FlattenOperator();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESHAPE_RESHAPE_H_
