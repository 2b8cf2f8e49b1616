#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_TRANSFER_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_TRANSFER_H_

#include <exception>

#include "headrace/datasets/download/transfer.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// Lends Python's HTTP client to a download, so that the wheel needs no libcurl.
// It is made and destroyed with the GIL, and called without it.
class PythonTransfer {
 public:
  absl::Status operator()(const Request& request, Receiver& receiver);

  // Runs `work` with the GIL. An exception from it, such as KeyboardInterrupt,
  // becomes kCancelled and is kept for RaiseAnyKept().
  template <class Work>
  absl::Status WithGil(const Work& work) {
    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return work();
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      return absl::CancelledError("the download was interrupted");
    }
  }

  void RaiseAnyKept() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  std::exception_ptr raised_;
};

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_TRANSFER_H_
