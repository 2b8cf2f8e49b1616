#ifndef HEADRACE_TOOLS_CLI_HOOKS_H_
#define HEADRACE_TOOLS_CLI_HOOKS_H_

namespace headrace {

// What the program that hosts the CLI supplies.
struct CliHooks {};

}  // namespace headrace

#endif  // HEADRACE_TOOLS_CLI_HOOKS_H_
