#ifndef HEADRACE_KERNELS_RESIZE_PLAN_H_
#define HEADRACE_KERNELS_RESIZE_PLAN_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "headrace/core/status.h"
#include "headrace/kernels/crop/crop.h"
#include "headrace/kernels/resize/axis.h"

namespace headrace {

// How the rows of a source come: all at once, or in bands from the first or
// from the last.
enum class RowOrder { kWhole, kDown, kUp };

// Computes one window of a resized image, with the same bits as resizing the
// whole image and cropping it. It reads only a part of the source, and
// allocates nothing. See resize.h for the rules.
struct ResizePlan {
  int64_t channels = 0;
  ResizeAxis rows;
  ResizeAxis columns;
  ResizeFilter filter;
  DType dtype = DType::kUInt8;  // Or uint16 or float32, which go band by band.
  // If set, the source is of bytes, and these are the float32 that they stand
  // for: 256 for each channel.
  const float* levels = nullptr;
  // The source and the result are transposed, so `rows` is the image's width.
  bool is_transposed = false;

  // The plan that does the same to a transposed source.
  ResizePlan Transposed() const {
    return {channels, columns, rows, filter, dtype, levels, !is_transposed};
  }

  internal::AxisFilter axis_filter() const {
    return {
        filter, dtype == DType::kUInt16,
        rows.to > 128 - std::max<int64_t>(columns.to, 0),
        dtype == DType::kFloat32 && filter.is_torch() && !filter.is_nearest()};
  }

  // Each pass rounds, so their order decides bits.
  bool StartsVertically() const;

  // Whether colours are weighted by the last channel.
  bool WeighsByAlpha() const;

  // Whether a BandResizer can run it.
  bool TakesBands() const { return dtype == DType::kUInt8 && !WeighsByAlpha(); }

  // The other methods require that Check() passes, and that the windows are
  // inside the result and not empty.
  absl::Status Check() const;

  Interval SourceRows() const {
    return internal::SourceOf(rows, axis_filter());
  }
  Interval SourceColumns() const {
    return internal::SourceOf(columns, axis_filter());
  }

  int64_t ScratchBytes() const;

  // `source` is only the SourceRows() and SourceColumns() of the image, of
  // any strides. `scratch` is 64-byte aligned. Writes the window as
  // contiguous [C,H,W], or [H,W,C].
  void Run(const StridedImage& source, std::byte* scratch, std::byte* out,
           bool channels_last) const;
};

}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_PLAN_H_
