// Each is defined in the file of its name, and listed in cli.cc.

#ifndef HEADRACE_TOOLS_CLI_COMMANDS_H_
#define HEADRACE_TOOLS_CLI_COMMANDS_H_

#include "headrace/tools/cli/command.h"

namespace headrace::cli {

Command InfoCommand();
Command OpsCommand();
Command OpCommand();
Command InspectCommand();
Command PreviewCommand();
Command ExportCommand();
Command BenchCommand();
Command CheckCommand();
Command DownloadCommand();
Command RecipeCommand();
Command ProcessCommand();
Command IndexCommand();

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_COMMANDS_H_
