#include "headrace/tools/cli/cli.h"

#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "headrace/core/warning.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/gil.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/warnings.h"

namespace headrace::python {

void BindCli(nb::module_& module) {
  module.def("run_cli", [](const nb::list& arguments) {
    std::vector<std::string> args;
    for (const nb::handle argument : arguments)
      args.push_back(ToPath(argument));
    // The command prints its own warnings.
    SetWarningHandler(nullptr);
    const absl::Cleanup restore = [] { StartQueueingWarnings(); };
    const GilRelease release;
    return RunCli(args);
  });
}

}  // namespace headrace::python
