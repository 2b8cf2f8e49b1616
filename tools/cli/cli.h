#ifndef HEADRACE_TOOLS_CLI_CLI_H_
#define HEADRACE_TOOLS_CLI_CLI_H_

#include <string>
#include <vector>

namespace headrace {

// Runs the `headrace` command. `args` leave out the program's name. Returns the
// exit status: 0 for success, 1 for bad data or I/O, 2 for a usage error.
int RunCli(const std::vector<std::string>& args);

}  // namespace headrace

#endif  // HEADRACE_TOOLS_CLI_CLI_H_
