// ResizePlan for uint16 and float32, with the bits of Pillow's modes I;16 and
// F, or PyTorch's. Each pass blends whole rows, so the horizontal one works on
// a transposed band.

#ifndef HEADRACE_KERNELS_RESIZE_DEEP_H_
#define HEADRACE_KERNELS_RESIZE_DEEP_H_

#include <cstddef>
#include <cstdint>

#include "headrace/kernels/resize/plan.h"

namespace headrace::internal {

int64_t DeepScratchBytes(const ResizePlan& plan);
void RunDeep(const ResizePlan& plan, const StridedImage& source,
             std::byte* scratch, std::byte* out, bool channels_last);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_DEEP_H_
