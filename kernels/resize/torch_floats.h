// PyTorch's resizes of float32. Which products are fused with their sums is as
// its builds for AVX2 and AVX-512 have it, on every target.

#ifndef HEADRACE_KERNELS_RESIZE_TORCH_FLOATS_H_
#define HEADRACE_KERNELS_RESIZE_TORCH_FLOATS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/kernels/resize/plan.h"

namespace headrace::internal {

// Resizes contiguous rows of `count` values along `axis`, with antialiasing.
void BlendFloatsDown(const ResizeAxis& axis, Interpolation interpolation,
                     const float* in, int64_t count, float* out);

// The bilinear resize of one channel without antialiasing, which has no passes.
void SampleFloats(const ResizePlan& plan, const StridedImage& source,
                  int64_t channel, float* out);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_RESIZE_TORCH_FLOATS_H_
