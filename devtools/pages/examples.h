// The call that an operator's page shows.

#ifndef HEADRACE_DEVTOOLS_PAGES_EXAMPLES_H_
#define HEADRACE_DEVTOOLS_PAGES_EXAMPLES_H_

#include <string>

#include "headrace/core/operator.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/core/value.h"

namespace headrace::figures {

struct Example {
  Tensor input;
  Args args;
  std::string varied;  // For DrawFigure.
};

// The one that examples.cc lists for `op`. For an operator that it does not
// list, the first of some plain inputs and arguments that `op` accepts; if
// there is none, kNotFound.
absl::StatusOr<Example> ExampleFor(const Operator& op);

}  // namespace headrace::figures

#endif  // HEADRACE_DEVTOOLS_PAGES_EXAMPLES_H_
