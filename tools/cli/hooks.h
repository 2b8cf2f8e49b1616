#ifndef HEADRACE_TOOLS_CLI_HOOKS_H_
#define HEADRACE_TOOLS_CLI_HOOKS_H_

#include "headrace/datasets/download/transfer.h"

namespace headrace {

// What the program that hosts the CLI supplies.
struct CliHooks {
  Transfer transfer;  // For `download`, which fails without one.
};

}  // namespace headrace

#endif  // HEADRACE_TOOLS_CLI_HOOKS_H_
