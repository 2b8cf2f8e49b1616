#ifndef HEADRACE_TOOLS_CLI_PICTURE_NAME_H_
#define HEADRACE_TOOLS_CLI_PICTURE_NAME_H_

#include <string>
#include <string_view>

#include "headrace/core/status.h"

namespace headrace::cli {

// Fails if `path`, the value of `flag`, has the extension of a picture format
// other than the one that will be written, which is `suffix`, such as ".png".
absl::Status CheckPictureName(std::string_view flag, const std::string& path,
                              std::string_view suffix);

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_PICTURE_NAME_H_
