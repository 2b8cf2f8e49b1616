#ifndef HEADRACE_DATASETS_READERS_PHOTOS_SHARD_PATTERN_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_SHARD_PATTERN_H_

#include <cstddef>
#include <string>
#include <vector>

#include "headrace/core/status.h"

namespace headrace::internal {

inline constexpr size_t kMaxShards = 1 << 20;

// The paths that `pattern` names, in order. An existing file names itself, and
// a folder names the tar files in it. Otherwise braces are expanded as a shell
// does, "{08..10}" and "{a,b}" but not nested, and then globs, each of which
// must match.
absl::StatusOr<std::vector<std::string>> ExpandShardPattern(
    const std::string& pattern);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_SHARD_PATTERN_H_
