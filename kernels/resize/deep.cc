#include "headrace/kernels/resize/deep.h"

#include <algorithm>
#include <array>

#include "headrace/core/tensor.h"
#include "headrace/kernels/resize/deep_rows.h"
#include "headrace/kernels/resize/passes.h"
#include "headrace/kernels/resize/torch_floats.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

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

// The first pass works on strips of the source, which are transposed if it is
// horizontal. Its results are transposed again for the second.
struct Layout {
  Layout(const ResizePlan& plan, std::byte* scratch)
      : first(plan.StartsVertically() ? 0 : 1), parts(scratch) {
    const std::array from = {plan.SourceRows().count,
                             plan.SourceColumns().count},
                     to = {plan.rows.window.count, plan.columns.window.count};
    const int64_t size = SizeOf(plan.dtype);
    strip = std::min(from[1 - first],
                     std::max<int64_t>((1 << 19) / from[first], 128));
    in = parts.Take<std::byte>(from[first] * strip * size);
    blended = parts.Take<std::byte>(to[first] * std::max(strip, to[1 - first]) *
                                    size);
    between = parts.Take<std::byte>(to[first] * from[1 - first] * size);
    planes = parts.Take<std::byte>(plan.channels * to[0] * to[1] * size);
    taps = parts.Take<std::byte>(
        std::max(TapsBytes(plan.rows, plan.axis_filter()),
                 TapsBytes(plan.columns, plan.axis_filter())));
  }

  const int first;  // The axis of the first pass.
  Parts parts;
  int64_t strip;
  std::byte *in, *blended, *between, *planes, *taps;
};

void Copy(const std::byte* from, DType dtype, Dims shape, Dims strides,
          std::byte* to) {
  CopyToRowMajor(Tensor::Wrap(from, dtype, shape, strides).value(), to);
}

void LookUp(const float* levels, const std::byte* in, int64_t stride,
            int64_t count, float* out) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i)
    out[i] = levels[static_cast<uint8_t>(in[i * stride])];
}

void ResizeChannel(const ResizePlan& plan, const Layout& at,
                   const StridedImage& source, int64_t channel,
                   std::byte* out) {
  const int first = at.first, second = 1 - first;
  const std::array shape = {source.height, source.width},
                   strides = {source.row_stride, source.column_stride};
  const std::array axes = {plan.rows, plan.columns};
  const int64_t size = SizeOf(plan.dtype), made = axes[first].window.count;
  for (int64_t start = 0; start < shape[second]; start += at.strip) {
    const int64_t count = std::min(at.strip, shape[second] - start);
    const std::byte* const from =
        source.data + channel * source.channel_stride + start * strides[second];
    if (plan.levels == nullptr) {
      Copy(from, plan.dtype, {shape[first], count},
           {strides[first], strides[second]}, at.in);
    } else {
      for (int64_t i = 0; i < shape[first]; ++i)
        LookUp(plan.levels + 256 * channel, from + i * strides[first],
               strides[second], count,
               reinterpret_cast<float*>(at.in) + i * count);
    }
    BlendDown(plan, axes[first], at.in, count, at.taps, at.blended);
    Copy(at.blended, plan.dtype, {count, made}, {size, count * size},
         at.between + start * made * size);
  }
  BlendDown(plan, axes[second], at.between, made, at.taps,
            second == 0 ? out : at.blended);
  if (second == 1)
    Copy(at.blended, plan.dtype, {made, axes[1].window.count},
         {size, made * size}, out);
}

}  // namespace

int64_t DeepScratchBytes(const ResizePlan& plan) {
  return Layout(plan, nullptr).parts.used();
}

void RunDeep(const ResizePlan& plan, const StridedImage& source,
             std::byte* scratch, std::byte* out, bool channels_last) {
  const int64_t size = SizeOf(plan.dtype), height = plan.rows.window.count,
                width = plan.columns.window.count;
  const Layout at(plan, scratch);
  for (int64_t c = 0; c < plan.channels; ++c) {
    std::byte* const plane =
        (channels_last ? at.planes : out) + c * height * width * size;
    if (plan.axis_filter().blends_in_float32 && !plan.filter.antialiases) {
      SampleFloats(plan, source, c, reinterpret_cast<float*>(plane));
    } else {
      ResizeChannel(plan, at, source, c, plane);
    }
  }
  if (channels_last)
    Copy(at.planes, plan.dtype, {height, width, plan.channels},
         {width * size, size, height * width * size}, out);
}

}  // namespace headrace::internal
