#include "headrace/kernels/reshape/reshape.h"

#include <algorithm>
#include <bitset>
#include <string_view>
#include <utility>

#include "headrace/kernels/simd/target.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

constexpr AsciiText kAnyDType = "Any dtype, which the result keeps.";

constexpr Operator::Text kReshape = {
    .name = "reshape",
    .summary = "Gives the same elements another shape.",
    .details =
        "Elements keep their row-major order. A size of -1 is inferred from "
        "the others, and a 0 copies the size of the input's axis at that "
        "position: [2,4,6] to [-1,0,3,2] is [2,4,3,2]. With allow_zero, or if "
        "the input is empty, a 0 is a size of zero.\n\n"
        "The result is a view of the input wherever the strides allow, and "
        "otherwise a copy.",
    .dtypes = kAnyDType,
};
constexpr Operator::Text kSqueeze = {
    .name = "squeeze",
    .summary = "Removes axes of size 1.",
    .details =
        "As numpy.squeeze: naming an axis of another size is an error. "
        "Negative axes count from the end. The result is a view.",
    .dtypes = kAnyDType,
};
constexpr Operator::Text kUnsqueeze = {
    .name = "unsqueeze",
    .summary = "Inserts axes of size 1.",
    .details =
        "As numpy.expand_dims: each axis is a position in the result, and "
        "negative ones count from its end. The result is a view.",
    .dtypes = kAnyDType,
};
constexpr Operator::Text kFlatten = {
    .name = "flatten",
    .summary = "Merges a run of axes into one.",
    .details =
        "Both ends of the run are included, and negative axes count from the "
        "end. A scalar becomes shape [1]. The result is a view of the input "
        "wherever the strides allow, and otherwise a copy.",
    .dtypes = kAnyDType,
};

absl::StatusOr<Shape> NewShape(const Tensor& input,
                               const ReshapeParams& params) {
  const auto error = [&](const auto&... cause) {
    return InvalidArgument("shape ", FormatShape(params.shape), ": ", cause...);
  };
  const int64_t count = input.size();
  Shape shape(params.shape.begin(), params.shape.end());
  int64_t* inferred = nullptr;
  for (int i = 0; i < std::ssize(shape); ++i) {
    if (shape[i] < -1) return error("size ", shape[i], " is below -1");
    if (shape[i] == -1) {
      if (inferred != nullptr) return error("only one size may be -1");
      inferred = &shape[i];
      *inferred = 1;
    } else if (shape[i] == 0 && count != 0 && !params.allow_zero) {
      if (i >= input.rank())
        return error("the 0 copies axis ", i, ", which ",
                     FormatShape(input.shape()), " lacks");
      shape[i] = input.shape()[i];
    }
  }
  ABSL_RETURN_IF_ERROR(CheckedByteSize(shape, input.element_size()).status());
  const int64_t known = ElementCount(shape);
  if (inferred != nullptr && known == 0)
    return error("-1 cannot be inferred beside a size of 0");
  if (inferred != nullptr ? count % known != 0 : count != known)
    return error("it does not fit the ", count, " elements of ",
                 FormatShape(input.shape()));
  if (inferred != nullptr) *inferred = count / known;
  return shape;
}

absl::StatusOr<std::bitset<kMaxRank>> AxisSet(Dims axes, int rank) {
  std::bitset<kMaxRank> set;
  for (const int64_t given : axes) {
    ABSL_ASSIGN_OR_RETURN(const int axis, ResolveAxis(given, rank));
    if (set[axis]) return InvalidArgument("axis ", given, " is repeated");
    set[axis] = true;
  }
  return set;
}

absl::StatusOr<Shape> NewShape(const Tensor& input,
                               const SqueezeParams& params) {
  ABSL_ASSIGN_OR_RETURN(
      const auto named,
      AxisSet(params.axis ? Dims(*params.axis) : Dims(), input.rank()));
  Shape shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t size = input.shape()[axis];
    if (named[axis] && size != 1)
      return InvalidArgument("axis ", axis, " has size ", size, ", not 1");
    if (params.axis ? !named[axis] : size != 1) shape.push_back(size);
  }
  return shape;
}

absl::StatusOr<Shape> NewShape(const Tensor& input,
                               const UnsqueezeParams& params) {
  Shape shape(input.rank() + params.axis.size(), 1);
  ABSL_RETURN_IF_ERROR(CheckedByteSize(shape, 1).status());
  const int rank = static_cast<int>(shape.size());
  ABSL_ASSIGN_OR_RETURN(const auto added, AxisSet(params.axis, rank));
  for (int axis = 0, old = 0; axis < rank; ++axis) {
    if (!added[axis]) shape[axis] = input.shape()[old++];
  }
  return shape;
}

absl::StatusOr<Shape> NewShape(const Tensor& input,
                               const FlattenParams& params) {
  Shape shape = input.rank() == 0 ? Shape{1} : input.shape();
  const int rank = static_cast<int>(shape.size());
  const absl::StatusOr<int> start = ResolveAxis(params.start_axis, rank),
                            stop = ResolveAxis(params.stop_axis, rank);
  if (!start.ok()) return WithContext(start.status(), "start_axis");
  if (!stop.ok()) return WithContext(stop.status(), "stop_axis");
  if (*start > *stop)
    return InvalidArgument("start_axis ", params.start_axis,
                           " comes after stop_axis ", params.stop_axis);
  shape[*start] = ElementCount(Dims(shape).subspan(*start, *stop - *start + 1));
  shape.erase(shape.begin() + *start + 1, shape.begin() + *stop + 1);
  return shape;
}

// Strides that show `input` as `shape`, if there are any. From the innermost
// outwards, each new axis takes its share of a run of evenly spaced elements.
std::optional<Strides> ViewStrides(const Tensor& input, Dims shape) {
  if (input.is_contiguous())
    return RowMajorStrides(shape, input.element_size());
  Strides strides(shape.size());
  int64_t run = 1, step = input.element_size();
  int old = input.rank();
  for (size_t axis = shape.size(); axis-- > 0;) {
    while (run % shape[axis] != 0) {
      const int64_t size = input.shape()[--old], stride = input.strides()[old];
      if (size == 1) continue;
      if (run == 1) step = stride;
      if (stride != run * step) return std::nullopt;
      run *= size;
    }
    strides[axis] = step;
    run /= shape[axis];
    step *= shape[axis];
  }
  return strides;
}

template <class Params>
absl::StatusOr<Tensor> Run(const Operator::Text& text, const Tensor& input,
                           const Params& params) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  absl::StatusOr<Shape> shape = NewShape(input, params);
  if (!shape.ok()) return WithContext(shape.status(), text.name.view());
  if (std::optional<Strides> strides = ViewStrides(input, *shape))
    return input.View(*std::move(shape), *std::move(strides));
  absl::StatusOr<Tensor> out = Tensor::Allocate(input.dtype(), *shape);
  if (!out.ok()) return WithContext(out.status(), text.name.view());
  CopyToRowMajor(input, out->mutable_data());
  return out;
}

template <class Params>
absl::Status RunInto(const Operator::Text& text, const Tensor& input,
                     const Params& params, const Tensor& out) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  const absl::StatusOr<Shape> shape = NewShape(input, params);
  ABSL_RETURN_IF_ERROR(
      WithContext(shape.ok() ? CheckOutput(out, input.dtype(), *shape, input)
                             : shape.status(),
                  text.name.view()));
  CopyToRowMajor(input, out.mutable_data());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Tensor> Reshape(const Tensor& input,
                               const ReshapeParams& params) {
  return Run(kReshape, input, params);
}
absl::Status ReshapeInto(const Tensor& input, const ReshapeParams& params,
                         const Tensor& out) {
  return RunInto(kReshape, input, params, out);
}
Operator ReshapeOperator() {
  return MakeOperator<kReshape, ReshapeParams, Reshape, ReshapeInto>();
}

absl::StatusOr<Tensor> Squeeze(const Tensor& input,
                               const SqueezeParams& params) {
  return Run(kSqueeze, input, params);
}
absl::Status SqueezeInto(const Tensor& input, const SqueezeParams& params,
                         const Tensor& out) {
  return RunInto(kSqueeze, input, params, out);
}
Operator SqueezeOperator() {
  return MakeOperator<kSqueeze, SqueezeParams, Squeeze, SqueezeInto>();
}

absl::StatusOr<Tensor> Unsqueeze(const Tensor& input,
                                 const UnsqueezeParams& params) {
  return Run(kUnsqueeze, input, params);
}
absl::Status UnsqueezeInto(const Tensor& input, const UnsqueezeParams& params,
                           const Tensor& out) {
  return RunInto(kUnsqueeze, input, params, out);
}
Operator UnsqueezeOperator() {
  return MakeOperator<kUnsqueeze, UnsqueezeParams, Unsqueeze, UnsqueezeInto>();
}

absl::StatusOr<Tensor> Flatten(const Tensor& input,
                               const FlattenParams& params) {
  return Run(kFlatten, input, params);
}
absl::Status FlattenInto(const Tensor& input, const FlattenParams& params,
                         const Tensor& out) {
  return RunInto(kFlatten, input, params, out);
}
Operator FlattenOperator() {
  return MakeOperator<kFlatten, FlattenParams, Flatten, FlattenInto>();
}

}  // namespace headrace
