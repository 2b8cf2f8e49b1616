// The ways in which WebDataset names shards.

#ifndef HEADRACE_DATASETS_READERS_SHARDS_SHARD_PATTERN_H_
#define HEADRACE_DATASETS_READERS_SHARDS_SHARD_PATTERN_H_

#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/status.h"
#include "headrace/datasets/storage/storage.h"

namespace headrace::internal {

// Between the parts of a pattern.
inline constexpr std::string_view kShardSeparator = "::";

// The parts as URLs or local paths, with "~" and "${NAME}", which stands for
// the variable WDS_NAME, expanded, and without "file:". An existing path is one
// part as it is.
absl::StatusOr<std::vector<std::string>> SplitShardPattern(
    const std::string& pattern);

// The paths that `pattern` names, in order. In each part, an existing file is
// itself, and a folder is the tar files in it. Otherwise braces are expanded as
// a shell does, and then globs, each of which must match. A bucket has folders
// and globs too, and HTTP neither.
absl::StatusOr<std::vector<std::string>> ExpandShardPattern(
    const std::string& pattern, const Storage& storage);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_SHARDS_SHARD_PATTERN_H_
