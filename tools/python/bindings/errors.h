// The one translation from Status to Python's exceptions. All need the GIL.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_ERRORS_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_ERRORS_H_

#include <string_view>
#include <utility>

#include "headrace/core/status.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

[[noreturn]] void Raise(const absl::Status& status);

// Raises headrace.ArgumentError: a call that does not fit the signature, or an
// object of a type that cannot serve.
[[noreturn]] void RaiseArgumentError(std::string_view message);

inline void Check(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <class T>
T Unwrap(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

// Takes a new reference from Python's C API, or raises the error that null
// means.
inline nb::object Own(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_ERRORS_H_
