#include "headrace/kernels/normalize/normalize.h"

#include <algorithm>
#include <cmath>

#include "headrace/core/threads.h"
#include "headrace/kernels/fused/fused_pass.h"
#include "headrace/kernels/simd/memory.h"
#include "headrace/kernels/simd/target.h"

namespace headrace {
namespace {

struct Plan {
  int64_t images = 1;
  int64_t image_stride = 0;
  StridedImage first;
  Shape shape;
  ValueMap map;
};

absl::StatusOr<Plan> MakePlan(const Tensor& input,
                              const NormalizeParams& params) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  const bool batched = params.layout == ImageLayout::kNHWC ||
                       params.layout == ImageLayout::kNCHW;
  const bool interleaved =
      params.layout == ImageLayout::kNHWC || params.layout == ImageLayout::kHWC;
  const Shape& shape = input.shape();
  const bool one_image =
      input.rank() == 3 &&
      (!batched || shape[interleaved ? 2 : 0] == std::ssize(params.mean));
  if (!one_image && !(batched && input.rank() == 4)) {
    return InvalidArgument("layout ", NameOf(params.layout),
                           " does not fit an input of shape ",
                           FormatShape(shape));
  }
  if (IsComplex(input.dtype()))
    return InvalidArgument("the input is ", NameOf(input.dtype()),
                           ", not real");
  const DType dtype = params.dtype.value_or(
      input.dtype() == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32);
  if (!IsFloat(dtype))
    return InvalidArgument("dtype must be a float, not ", NameOf(dtype));
  const DType work = dtype == DType::kFloat64 ? dtype : DType::kFloat32;
  const double scale =
      work == DType::kFloat32 ? static_cast<float>(params.scale) : params.scale;
  if (!std::isfinite(scale) || scale == 0)
    return InvalidArgument("scale must be finite and not zero, not ",
                           params.scale);

  const int c = input.rank() - (interleaved ? 1 : 3);
  const int h = input.rank() - (interleaved ? 3 : 2);
  ABSL_RETURN_IF_ERROR(
      CheckMeanAndStd(params.mean, params.std, shape[c], work));
  const Strides& strides = input.strides();
  Plan plan = {
      .first = {input.data(), input.element_size(), shape[c], shape[h],
                shape[h + 1], strides[c], strides[h], strides[h + 1]},
      .shape = {shape[c], shape[h], shape[h + 1]},
      .map = {.in = input.dtype(),
              .out = dtype,
              .computes = true,
              .work = work,
              .divisor = params.scale,
              .mean = {params.mean.begin(), params.mean.end()},
              .std = {params.std.begin(), params.std.end()}},
  };
  if (!one_image) {
    plan.images = shape[0];
    plan.image_stride = strides[0];
    plan.shape.insert(plan.shape.begin(), plan.images);
  }
  return plan;
}

// Threads share the rows of all images, so that one large image is parallel
// too.
void Run(const Plan& plan, const Tensor& out) {
  if (out.size() == 0) return;
  constexpr int64_t kBytesPerTask = 256 << 10;
  const ValueKernel values(plan.map, out.size());
  const int64_t height = plan.first.height;
  const int64_t row_bytes = plan.first.width * out.element_size();
  const int64_t image_bytes = plan.first.channels * height * row_bytes;
  ParallelFor(plan.images * height,
              kBytesPerTask / (plan.first.channels * row_bytes),
              [&](int64_t row, int64_t end) {
                while (row < end) {
                  const Window band = {
                      .top = row % height,
                      .height = std::min(height - row % height, end - row),
                      .width = plan.first.width};
                  StridedImage image = plan.first;
                  image.data += row / height * plan.image_stride;
                  RunFusedPass(
                      image, band, values,
                      {.data = out.mutable_data() + row / height * image_bytes +
                               band.top * row_bytes,
                       .stream = internal::IsWorthStreaming(out.byte_size()),
                       .plane_rows = height});
                  row += band.height;
                }
              });
}

constexpr Operator::Text kText = {
    .name = "normalize",
    .summary = "Scales and standardises images, and puts their channels first.",
    .details =
        "Gives (x / scale - mean) / std as [N,C,H,W] or [C,H,W], in one pass. "
        "It computes in float32, or in float64 if "
        "that is the result's dtype, and rounds after each operation as NumPy "
        "does.",
    .dtypes = "Any real dtype in; float16, bfloat16, float32 or float64 out.",
};

}  // namespace

absl::StatusOr<Tensor> Normalize(const Tensor& input,
                                 const NormalizeParams& params) {
  const absl::StatusOr<Plan> plan = MakePlan(input, params);
  if (!plan.ok()) return WithContext(plan.status(), "normalize");
  absl::StatusOr<Tensor> out = Tensor::Allocate(plan->map.out, plan->shape);
  if (!out.ok()) return WithContext(out.status(), "normalize");
  Run(*plan, *out);
  return out;
}

absl::Status NormalizeInto(const Tensor& input, const NormalizeParams& params,
                           const Tensor& out) {
  const absl::StatusOr<Plan> plan = MakePlan(input, params);
  const absl::Status status =
      plan.ok() ? CheckOutput(out, plan->map.out, plan->shape, input)
                : plan.status();
  if (status.ok()) Run(*plan, out);
  return WithContext(status, "normalize");
}

Operator NormalizeOperator() {
  return MakeOperator<kText, NormalizeParams, Normalize, NormalizeInto>();
}

}  // namespace headrace
