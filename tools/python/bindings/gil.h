// Working without the GIL, and holding Python's objects meanwhile.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_GIL_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_GIL_H_

#include <memory>

#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// Releases the GIL while it lives. Use it in place of nb::gil_scoped_release,
// which aborts the process if a daemon thread returns during shutdown.
class GilRelease {
 public:
  GilRelease();
  ~GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

 private:
  bool was_released_;
  PyThreadState* state_;
};

// A reference to `object` that any thread may drop, at any time. A thread
// without the GIL never waits for the GIL: the reference is queued, and
// released when the next GilRelease ends.
std::shared_ptr<const void> Retain(nb::handle object);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_GIL_H_
