// Arrays in and out of Python, without copies. All need the GIL.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_ARRAYS_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_ARRAYS_H_

#include <optional>
#include <string_view>

#include "headrace/core/tensor.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// True for a NumPy array or scalar.
bool IsNumpy(nb::handle object);

// True for any other object that offers DLPack or the buffer protocol.
bool IsForeignArray(nb::handle object);

// A tensor with no owner, and the object that keeps its memory alive.
struct BorrowedTensor {
  nb::object source;
  Tensor tensor;
};

// Shares the memory of a NumPy array, a DLPack producer or a buffer. Lists,
// numbers and byte-swapped arrays are converted by NumPy first. Errors start
// with `name`.
BorrowedTensor Borrow(nb::handle object, std::string_view name);

// Like Borrow, but refuses an object that it would have to convert: writes to
// the converted copy would be lost.
BorrowedTensor BorrowOutput(nb::handle object, std::string_view name);

// Like Borrow, for a tensor that may outlive the call, on any thread.
Tensor ToTensor(nb::handle object, std::string_view name);

// The array keeps the tensor's owner alive, or `source` if there is none.
// bfloat16 needs ml_dtypes.
nb::object ToNumpy(const Tensor& tensor, nb::handle source = {});

// Like ToNumpy, but rank 0 gives a NumPy scalar, as indexing and reductions do.
nb::object ToNumpyOrScalar(const Tensor& tensor, nb::handle source = {});

// Turns tensors that have an owner into PyTorch tensors.
class TorchConverter {
 public:
  TorchConverter();  // Imports torch.

  nb::object operator()(const Tensor& tensor) const;

 private:
  nb::object from_numpy_;
  nb::object bfloat16_;
};

// For a np.dtype. Nullopt if it is not one of ours, or is byte-swapped.
std::optional<DType> DTypeOfDescr(nb::handle descr);

// For a class such as np.float32. Nullopt unless it is one of NumPy's own.
std::optional<DType> DTypeOfScalarType(nb::handle type);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_ARRAYS_H_
