// NumPy's .npy files. The header is a Python literal, which core/value_parser.h
// reads. bfloat16 is stored as ml_dtypes stores it, with the descriptor '<V2'.

#ifndef HEADRACE_DATASETS_CODECS_NPY_NPY_H_
#define HEADRACE_DATASETS_CODECS_NPY_NPY_H_

#include <string>

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/storage/file.h"

namespace headrace {

// A row-major, aligned tensor in the CPU's byte order. Accepts versions 1 to 3,
// either byte order, and C or Fortran order. Object, text, date and structured
// arrays are refused with an error that names the kind, and so is a file that
// holds more or fewer bytes than its header says. All those errors are
// kDataLoss.
absl::StatusOr<Tensor> ReadNpy(const std::string& path);
absl::StatusOr<Tensor> ReadNpy(const InputFile& file);

// The bytes that numpy.save writes for a C-ordered copy. The file appears whole
// or not at all.
absl::Status WriteNpy(const std::string& path, const Tensor& tensor);

// What comes before the row-major elements in such a file. Its length does not
// depend on shape[0], so a writer can go back and correct the count.
absl::StatusOr<std::string> NpyHeader(DType dtype, Dims shape);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_NPY_NPY_H_
