// A command of the CLI. Its flags are declared parameters: `batch_size` is
// --batch-size, and a bool needs no value.

#ifndef HEADRACE_TOOLS_CLI_COMMAND_H_
#define HEADRACE_TOOLS_CLI_COMMAND_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/params.h"
#include "headrace/tools/cli/report.h"

namespace headrace::cli {

struct Invocation {
  std::vector<std::string> operands;
  Args flags;
  Args loader_flags;
  Args settings;  // From --set KEY=VALUE.

  // The result, printed at the end, also after a failure. Under --json it is
  // `report` as JSON. Otherwise it is `text`, or `report` laid out for reading
  // if `text` is empty.
  Report report;
  std::string text;
};

struct Command {
  struct Usage {
    AsciiText name;
    AsciiText operands;
    AsciiText summary;
    size_t fewest_operands = 0;
    size_t most_operands = 0;
    bool takes_settings = false;
  };

  Usage usage;
  std::vector<ParamDoc> flags;
  absl::Status (*run)(Invocation& call);
  std::vector<ParamDoc> loader_flags;  // Those of LoaderOptions that it offers.
};

struct NoFlags {};

template <class Flags, absl::Status (*kRun)(const Flags&, Invocation&)>
Command MakeCommand(const Command::Usage& usage) {
  return {usage, DescribeParams<Flags>(), [](Invocation& call) {
            const absl::StatusOr<Flags> flags = ParseParams<Flags>(call.flags);
            return flags.ok() ? kRun(*flags, call) : flags.status();
          }};
}

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_COMMAND_H_
