// How NumPy describes an array, in .npy files and in pickles alike.

#ifndef HEADRACE_DATASETS_CODECS_NPY_CONVENTIONS_H_
#define HEADRACE_DATASETS_CODECS_NPY_CONVENTIONS_H_

#include <optional>
#include <string>
#include <string_view>

#include "headrace/core/tensor.h"

namespace headrace {

// A descriptor without its byte order: "f4". That of bfloat16 is "V2".
std::string NumPyCode(DType dtype);

// The inverse of NumPyCode(), except that "V2" gives nullopt: without a byte
// order it may be any two bytes, not just bfloat16.
std::optional<DType> FromNumPyCode(std::string_view code);

// The strides of Fortran order. `shape` must have passed CheckedByteSize.
Strides ColumnMajorStrides(Dims shape, DType dtype);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_NPY_CONVENTIONS_H_
