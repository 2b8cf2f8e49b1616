#include "headrace/kernels/resize/deep.h"

#include <algorithm>
#include <array>

#include "headrace/core/tensor.h"
#include "headrace/kernels/resize/deep_rows.h"
#include "headrace/kernels/resize/torch_floats.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

int64_t Padded(int64_t bytes) { return (bytes + 63) / 64 * 64; }

// Of the largest band that a pass reads or writes.
int64_t BandBytes(const ResizePlan& plan) {
  return Padded(
      std::max(plan.SourceRows().count, plan.rows.window.count) *
      std::max(plan.SourceColumns().count, plan.columns.window.count) *
      SizeOf(plan.dtype));
}

int64_t ResultBytes(const ResizePlan& plan) {
  return Padded(plan.channels * plan.rows.window.count *
                plan.columns.window.count * SizeOf(plan.dtype));
}

// Resizes contiguous rows of `count` values along `axis`.
void BlendDown(const ResizePlan& plan, const ResizeAxis& axis,
               const std::byte* in, int64_t count, std::byte* taps,
               std::byte* out) {
  const AxisFilter filter = plan.axis_filter();
  if (filter.blends_in_float32)
    return BlendFloatsDown(axis, filter.interpolation,
                           reinterpret_cast<const float*>(in), count,
                           reinterpret_cast<float*>(out));
  const int64_t row_bytes = count * SizeOf(plan.dtype),
                start = SourceOf(axis, filter).first;
  const int32_t* picks = filter.is_nearest() || axis.from == axis.to
                             ? ComputeTaps(axis, filter, taps).first
                             : nullptr;
  auto* const shares = reinterpret_cast<double*>(taps);
  for (int64_t i = 0; i < axis.window.count; ++i, out += row_bytes) {
    if (picks != nullptr) {
      std::copy_n(in + picks[i] * row_bytes, row_bytes, out);
      continue;
    }
    const Interval reach = ExactTaps(axis, filter.interpolation, i, shares);
    WeighRows(plan.dtype, in + (reach.first - start) * row_bytes, shares,
              reach.count, count, out);
  }
}

}  // namespace

int64_t DeepScratchBytes(const ResizePlan& plan) {
  return 2 * BandBytes(plan) + ResultBytes(plan) +
         Padded(std::max(TapsBytes(plan.rows, plan.axis_filter()),
                         TapsBytes(plan.columns, plan.axis_filter())));
}

void RunDeep(const ResizePlan& plan, const StridedImage& source,
             std::byte* scratch, std::byte* out, bool channels_last) {
  const int64_t size = SizeOf(plan.dtype), height = plan.rows.window.count,
                width = plan.columns.window.count;
  std::byte *const in = scratch, *const blended = in + BandBytes(plan),
                   *const planes = blended + BandBytes(plan),
                   *const taps = planes + ResultBytes(plan);
  const auto copy = [&](const std::byte* from, Dims shape, Dims strides,
                        std::byte* to) {
    CopyToRowMajor(Tensor::Wrap(from, plan.dtype, shape, strides).value(), to);
  };
  for (int64_t c = 0; c < plan.channels; ++c) {
    const std::byte* band = source.data + c * source.channel_stride;
    std::byte* const plane =
        (channels_last ? planes : out) + c * height * width * size;
    if (plan.axis_filter().blends_in_float32 && !plan.filter.antialiases) {
      SampleFloats(plan, band, source, reinterpret_cast<float*>(plane));
      continue;
    }
    std::array shape = {source.height, source.width},
               strides = {source.row_stride, source.column_stride};
    for (const int axis :
         plan.StartsVertically() ? std::array{0, 1} : std::array{1, 0}) {
      const int other = 1 - axis;
      const ResizeAxis& along = axis == 0 ? plan.rows : plan.columns;
      copy(band, {shape[axis], shape[other]}, {strides[axis], strides[other]},
           in);
      BlendDown(plan, along, in, shape[other], taps, blended);
      band = blended;
      shape[axis] = along.window.count;
      strides[axis] = shape[other] * size;
      strides[other] = size;
    }
    copy(band, shape, strides, plane);
  }
  if (channels_last)
    copy(planes, {height, width, plan.channels},
         {width * size, size, height * width * size}, out);
}

}  // namespace headrace::internal
