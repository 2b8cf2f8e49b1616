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

// Nothing for "V2", which alone may be any two bytes.
std::optional<DType> FromNumPyCode(std::string_view code);

// Those of Fortran order. `shape` has passed CheckedByteSize.
Strides ColumnMajorStrides(Dims shape, DType dtype);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_NPY_CONVENTIONS_H_
