#include "headrace/kernels/resize/resize.h"

#include <algorithm>
#include <cstddef>

#include "headrace/core/buffer_pool.h"
#include "headrace/core/try_parallel_for.h"
#include "headrace/kernels/resize/pick.h"
#include "headrace/kernels/resize/plan.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

constexpr Operator::Text kText = {
    .name = "resize",
    .summary = "Resizes an image, with Pillow's bits or PyTorch's.",
    .details =
        "The image is [H,W] or [H,W,C]. Every filter but nearest antialiases "
        "when it shrinks. For 2 or 4 channels of uint8, alpha says whether "
        "the last is alpha, by which colours are weighted.",
    .dtypes =
        "uint8; or uint16 or float32, band by band, as Pillow's modes I;16 and "
        "F. The result has the same.",
};

// The bytes that a thread should read and write, at least.
constexpr int64_t kBandBytes = 1 << 20;

struct Job {
  ResizePlan plan;
  Shape shape;
};

absl::StatusOr<Job> Prepare(const Tensor& image, const ResizeParams& params) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  if (image.rank() != 2 && image.rank() != 3)
    return InvalidArgument("needs an image of shape [H,W] or [H,W,C], not ",
                           Describe(image));
  if (params.size.size() != 2)
    return InvalidArgument("size is [height, width], not ",
                           FormatShape(params.size));
  Shape shape = image.shape();
  const ResizePlan plan = {
      .channels = image.rank() == 3 ? shape[2] : 1,
      .rows = ResizeAxis::Whole(shape[0], params.size[0]),
      .columns = ResizeAxis::Whole(shape[1], params.size[1]),
      .filter = {params.interpolation, params.alpha, params.arithmetic},
      .dtype = image.dtype()};
  ABSL_RETURN_IF_ERROR(plan.Check());
  std::ranges::copy(params.size, shape.begin());
  return Job{plan, shape};
}

absl::Status RunBand(const ResizePlan& band, const Tensor& image,
                     std::byte* out) {
  const Interval rows = band.SourceRows(), columns = band.SourceColumns();
  const Strides& strides = image.strides();
  const StridedImage source = {
      .data =
          image.data() + rows.first * strides[0] + columns.first * strides[1],
      .element_size = image.element_size(),
      .channels = band.channels,
      .height = rows.count,
      .width = columns.count,
      .channel_stride = image.rank() == 3 ? strides[2] : 0,
      .row_stride = strides[0],
      .column_stride = strides[1]};
  if (internal::PickingPays(band, source))
    return internal::PickPixels(band, source, out);
  ABSL_ASSIGN_OR_RETURN(const Buffer scratch,
                        AllocateBuffer(band.ScratchBytes()));
  band.Run(source, scratch.get(), out, /*channels_last=*/true);
  return absl::OkStatus();
}

absl::Status Run(const ResizePlan& plan, const Tensor& image,
                 const Tensor& out) {
  if (out.shape() == image.shape()) {
    CopyToRowMajor(image, out.mutable_data());
    return absl::OkStatus();
  }
  const int64_t height = plan.rows.to, row_bytes = out.byte_size() / height;
  return TryParallelFor(
      height, 1 + kBandBytes / (row_bytes + image.size() / height),
      [&](int64_t begin, int64_t end) {
        ResizePlan band = plan;
        band.rows.window = {begin, end - begin};
        return RunBand(band, image, out.mutable_data() + begin * row_bytes);
      });
}

}  // namespace

absl::StatusOr<Tensor> Resize(const Tensor& image, const ResizeParams& params) {
  const absl::StatusOr<Job> job = Prepare(image, params);
  absl::StatusOr<Tensor> out =
      job.ok() ? Tensor::Allocate(image.dtype(), job->shape) : job.status();
  ABSL_RETURN_IF_ERROR(WithContext(
      out.ok() ? Run(job->plan, image, *out) : out.status(), "resize"));
  return out;
}

absl::Status ResizeInto(const Tensor& image, const ResizeParams& params,
                        const Tensor& out) {
  const absl::StatusOr<Job> job = Prepare(image, params);
  const absl::Status status =
      job.ok() ? CheckOutput(out, image.dtype(), job->shape, image)
               : job.status();
  return WithContext(status.ok() ? Run(job->plan, image, out) : status,
                     "resize");
}

Operator ResizeOperator() {
  return MakeOperator<kText, ResizeParams, Resize, ResizeInto>();
}

}  // namespace headrace
