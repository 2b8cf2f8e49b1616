// A nearest-neighbour resize that copies whole pixels, one by one.
// ResizePlan::Run moves every byte of a row, in vectors, which is faster unless
// most of them are dropped or the pixels are wide.

#ifndef HEADRACE_KERNELS_RESIZE_PICK_H_
#define HEADRACE_KERNELS_RESIZE_PICK_H_

#include <cstddef>

#include "headrace/core/status.h"
#include "headrace/kernels/resize/plan.h"

namespace headrace::internal {

// Whether PickPixels can do what plan.Run does, and is faster.
bool PickingPays(const ResizePlan& plan, const StridedImage& source);

// Writes the window as contiguous [H,W,C].
absl::Status PickPixels(const ResizePlan& plan, const StridedImage& source,
                        std::byte* out);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_PICK_H_
