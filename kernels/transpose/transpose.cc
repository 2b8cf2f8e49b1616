#include "headrace/kernels/transpose/transpose.h"

#include <bitset>
#include <utility>

#include "headrace/kernels/simd/target.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

constexpr Operator::Text kText = {
    .name = "transpose",
    .summary = "Permutes the axes, into a contiguous array.",
    .details =
        "Axis i of the result is axis axes[i] of the input. Unlike "
        "numpy.transpose, which gives a view, this moves the elements: it "
        "equals numpy.transpose(x, axes).copy().",
    .dtypes = "Any dtype, which the result keeps.",
};

absl::StatusOr<Tensor> PermutedView(const Tensor& input,
                                    const TransposeParams& params) {
  const int rank = input.rank();
  Shape shape(input.shape().rbegin(), input.shape().rend());
  Strides strides(input.strides().rbegin(), input.strides().rend());
  if (params.axes.has_value()) {
    const std::vector<int64_t>& axes = *params.axes;
    const auto error = [&](const auto&... cause) {
      return InvalidArgument("transpose: axes ", FormatShape(axes), ": ",
                             cause...);
    };
    if (std::ssize(axes) != rank) return error("the input has ", rank, " axes");
    std::bitset<kMaxRank> seen;
    for (int i = 0; i < rank; ++i) {
      const absl::StatusOr<int> axis = ResolveAxis(axes[i], rank);
      if (!axis.ok())
        return WithContext(axis.status(),
                           "transpose: axes " + FormatShape(axes));
      if (seen[*axis]) return error("axis ", *axis, " is repeated");
      seen[*axis] = true;
      shape[i] = input.shape()[*axis];
      strides[i] = input.strides()[*axis];
    }
  }
  return input.View(std::move(shape), std::move(strides));
}

}  // namespace

absl::StatusOr<Tensor> Transpose(const Tensor& input,
                                 const TransposeParams& params) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_ASSIGN_OR_RETURN(const Tensor view, PermutedView(input, params));
  absl::StatusOr<Tensor> out = Tensor::Allocate(view.dtype(), view.shape());
  if (!out.ok()) return WithContext(out.status(), "transpose");
  CopyToRowMajor(view, out->mutable_data());
  return out;
}

absl::Status TransposeInto(const Tensor& input, const TransposeParams& params,
                           const Tensor& out) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_ASSIGN_OR_RETURN(const Tensor view, PermutedView(input, params));
  ABSL_RETURN_IF_ERROR(WithContext(
      CheckOutput(out, view.dtype(), view.shape(), input), "transpose"));
  CopyToRowMajor(view, out.mutable_data());
  return absl::OkStatus();
}

Operator TransposeOperator() {
  return MakeOperator<kText, TransposeParams, Transpose, TransposeInto>();
}

}  // namespace headrace
