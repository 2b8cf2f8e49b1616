#ifndef HEADRACE_TESTS_REFERENCE_RESIZE_H_
#define HEADRACE_TESTS_REFERENCE_RESIZE_H_

#include <cstdint>

#include "headrace/core/tensor.h"
#include "headrace/kernels/resize/interpolation.h"

namespace headrace::reference {

// The resize of a uint8 [H,W,C] image, one value at a time.
Tensor Resize(const Tensor& hwc, int64_t height, int64_t width,
              Interpolation interpolation,
              Arithmetic arithmetic = Arithmetic::kPillow12);

}  // namespace headrace::reference

#endif  // HEADRACE_TESTS_REFERENCE_RESIZE_H_
