// The one translation from Status to Python's exceptions. All need the GIL.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_ERRORS_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_ERRORS_H_

#include <string_view>
#include <utility>

#include "headrace/core/status.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// If the status carries an exception, raises that one, with the message as a
// note.
[[noreturn]] void Raise(const absl::Status& status);

// With its traceback. Before Python 3.12, `error.value()` has none, and may be
// only the exception's argument.
nb::object ExceptionOf(const nb::python_error& error);

// A status that carries the exception to whichever thread raises it, through
// WithContext too.
absl::Status Carrying(const nb::python_error& error);

// Raises headrace.ArgumentError: for a call that does not fit the signature, or
// an argument of an unusable type.
[[noreturn]] void RaiseArgumentError(std::string_view message);

inline void Check(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <class T>
T Unwrap(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

// Takes ownership of a new reference from Python's C API. If it is null, raises
// the pending Python error.
inline nb::object Own(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_ERRORS_H_
