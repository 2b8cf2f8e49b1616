// Working without the GIL, and holding Python's objects meanwhile.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_GIL_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_GIL_H_

#include <memory>

#include "headrace/core/status.h"
#include "headrace/core/stopwatch.h"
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

// Holds the GIL while it lives, on any thread that lacks it, and counts that
// time as Python's. Once Python has begun to exit it fails to, and nothing of
// Python's may be touched.
class GilHold {
 public:
  GilHold();
  ~GilHold();
  GilHold(const GilHold&) = delete;
  GilHold& operator=(const GilHold&) = delete;

  absl::Status status() const;

  // Makes later holds by the library's threads fail, and gives those under way
  // a moment to end. Call it with the GIL, when Python exits.
  static void Close();
  static bool IsClosed();

 private:
  internal::Stopwatch stopwatch_;
  bool holds_ = false, was_released_ = false;
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

// Returns `function(*arguments)`, or null with Python's error set. If Python
// ends this thread meanwhile, it never returns.
PyObject* CallOrPark(nb::handle function, const nb::tuple& arguments);

// A reference to `object` that any thread may drop, at any time. A thread
// without the GIL never waits for the GIL: the reference is queued, and
// released when the next GilRelease ends.
std::shared_ptr<const void> Retain(nb::handle object);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_GIL_H_
