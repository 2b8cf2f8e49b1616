#include "headrace/tools/python/bindings/errors.h"

namespace headrace::python {
namespace {

nb::object OurException(const char* name) {
  return nb::module_::import_("headrace._errors").attr(name);
}

nb::object ExceptionFor(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
      return nb::borrow(PyExc_ValueError);
    case absl::StatusCode::kOutOfRange:
      return nb::borrow(PyExc_IndexError);
    case absl::StatusCode::kNotFound:
      return nb::borrow(PyExc_FileNotFoundError);
    case absl::StatusCode::kPermissionDenied:
      return nb::borrow(PyExc_PermissionError);
    case absl::StatusCode::kDataLoss:
      return OurException("DataError");
    case absl::StatusCode::kResourceExhausted:
      return nb::borrow(PyExc_MemoryError);
    case absl::StatusCode::kFailedPrecondition:
      return nb::borrow(PyExc_RuntimeError);
    default:
      return nb::borrow(PyExc_OSError);
  }
}

[[noreturn]] void Raise(nb::handle type, std::string_view message) {
  const nb::object text = Own(PyUnicode_DecodeUTF8(
      message.data(), std::ssize(message), "backslashreplace"));
  PyErr_SetObject(type.ptr(), text.ptr());
  throw nb::python_error();
}

}  // namespace

void Raise(const absl::Status& status) {
  if (internal::IsMarked(status, internal::Mistake::kType))
    RaiseArgumentError(status.message());
  if (internal::IsMarked(status, internal::Mistake::kAxis))
    Raise(nb::module_::import_("numpy.exceptions").attr("AxisError"),
          status.message());
  Raise(ExceptionFor(status.code()), status.message());
}

void RaiseArgumentError(std::string_view message) {
  Raise(OurException("ArgumentError"), message);
}

}  // namespace headrace::python
