// Slow, obvious forms of the image kernels. Each takes a [C,H,W] tensor of any
// strides, and gives a contiguous one.

#ifndef HEADRACE_TESTS_REFERENCE_IMAGE_H_
#define HEADRACE_TESTS_REFERENCE_IMAGE_H_

#include <cstdint>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/kernels/crop/crop.h"

namespace headrace::reference {

Tensor Crop(const Tensor& image, const Window& window);

// (x * multiplier / divisor - mean) / std of a uint8, float32 or float64 image,
// in T, which is float or double.
template <class T>
Tensor Normalize(const Tensor& image, double multiplier, double divisor,
                 const std::vector<double>& mean,
                 const std::vector<double>& std);

// Views.
Tensor Flip(const Tensor& tensor, int axis);
Tensor Permute(const Tensor& tensor, const std::vector<int>& axes);

StridedImage AsImage(const Tensor& image);

}  // namespace headrace::reference

#endif  // HEADRACE_TESTS_REFERENCE_IMAGE_H_
