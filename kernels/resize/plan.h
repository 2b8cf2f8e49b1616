#ifndef HEADRACE_KERNELS_RESIZE_PLAN_H_
#define HEADRACE_KERNELS_RESIZE_PLAN_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/status.h"
#include "headrace/kernels/crop/crop.h"
#include "headrace/kernels/resize/axis.h"

namespace headrace {

// A window of a resize, with the bits that the whole result has there. It reads
// only a part of the source, and allocates nothing. See resize.h for the rules.
struct ResizePlan {
  int64_t channels = 0;
  ResizeAxis rows;
  ResizeAxis columns;
  Interpolation interpolation = Interpolation::kBilinear;

  // The other methods need this to pass, and windows that are inside the result
  // and not empty.
  absl::Status Check() const;

  Interval SourceRows() const {
    return internal::SourceOf(rows, interpolation);
  }
  Interval SourceColumns() const {
    return internal::SourceOf(columns, interpolation);
  }

  int64_t ScratchBytes() const;

  // `source` is that part of the image alone, as bytes of any strides.
  // `scratch` is 64-byte aligned. Writes the window as contiguous [C,H,W], or
  // [H,W,C].
  void Run(const StridedImage& source, std::byte* scratch, std::byte* out,
           bool channels_last) const;
};

}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_PLAN_H_
