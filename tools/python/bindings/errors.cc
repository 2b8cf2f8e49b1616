#include <memory>
#include <string>

#include "absl/strings/cord.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/gil.h"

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

constexpr std::string_view kCarried = "headrace/python-exception";

// A payload is bytes, so these are the exception's address. It lives as long as
// they do.
struct Carried {
  PyObject* exception;
  std::shared_ptr<const void> reference;
};

}  // namespace

nb::object ExceptionOf(const nb::python_error& error) {
  PyObject* type = error.type().inc_ref().ptr();
  PyObject* value = error.value().inc_ref().ptr();
  PyObject* traceback = error.traceback().release().ptr();
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return nb::steal(value);
}

absl::Status Carrying(const nb::python_error& error) {
  const nb::object exception = ExceptionOf(error);
  const nb::object description =
      nb::module_::import_("headrace._errors").attr("describe")(exception);
  const std::string message = Printable(nb::bytes(description).c_str());
  absl::Status status = error.matches(PyExc_MemoryError)
                            ? absl::ResourceExhaustedError(message)
                            : InvalidArgument(message);
  const auto carried =
      std::make_shared<Carried>(Carried{exception.ptr(), Retain(exception)});
  status.SetPayload(kCarried,
                    absl::MakeCordFromExternal(
                        {reinterpret_cast<const char*>(&carried->exception),
                         sizeof(PyObject*)},
                        [carried] {}));
  return status;
}

void Raise(const absl::Status& status) {
  if (const auto address = status.GetPayload(kCarried)) {
    PyObject* exception = nullptr;
    std::string(*address).copy(reinterpret_cast<char*>(&exception),
                               sizeof(PyObject*));
    OurException("raise_again")(
        nb::handle(exception),
        nb::bytes(status.message().data(), status.message().size()));
  }
  // It ends a daemon thread in silence.
  if (absl::IsCancelled(status) && GilHold::IsClosed())
    Raise(PyExc_SystemExit, status.message());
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
