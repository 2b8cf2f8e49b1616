#ifndef HEADRACE_TESTS_REFERENCE_CAST_H_
#define HEADRACE_TESTS_REFERENCE_CAST_H_

#include "headrace/core/tensor.h"

namespace headrace::reference {

// Cast, one element at a time.
Tensor Cast(const Tensor& input, DType dtype);

}  // namespace headrace::reference

#endif  // HEADRACE_TESTS_REFERENCE_CAST_H_
