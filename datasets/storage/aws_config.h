// Reads AWS's profile files by botocore's rules. aws-c-sdkutils has others: it
// refuses `key: value`, and cuts comments off values.

#ifndef HEADRACE_DATASETS_STORAGE_AWS_CONFIG_H_
#define HEADRACE_DATASETS_STORAGE_AWS_CONFIG_H_

#include <map>
#include <string>
#include <string_view>

#include "headrace/core/status.h"

namespace headrace::internal {

// A setting that is indented under another is named "OUTER.INNER".
using AwsSection = std::map<std::string, std::string>;

// The sections by name. In the config file, as against that of credentials,
// names become "profile NAME" or "services NAME", however they are spelt. An
// error gives a line's number, and never its text.
absl::StatusOr<std::map<std::string, AwsSection>> ParseAwsFile(
    std::string_view text, bool is_config);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_AWS_CONFIG_H_
