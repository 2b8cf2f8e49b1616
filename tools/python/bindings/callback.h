#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_CALLBACK_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_CALLBACK_H_

#include <memory>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// A Python function that any thread may call, and drop.
class Callback {
 public:
  explicit Callback(nb::handle function);  // Needs the GIL.

  // Takes the GIL, which the caller must lack, to run `arguments`, the
  // function, and `take` on its result. An exception from any of them comes
  // back in the status.
  absl::Status Call(absl::FunctionRef<nb::tuple()> arguments,
                    absl::FunctionRef<absl::Status(nb::handle)> take) const;

 private:
  nb::handle function_;
  std::shared_ptr<const void> reference_;
};

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_CALLBACK_H_
