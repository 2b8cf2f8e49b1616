// Braces as a shell expands them. They are parsed here because no library of C
// or C++ expands ranges.

#ifndef HEADRACE_DATASETS_STORAGE_PATTERN_BRACES_H_
#define HEADRACE_DATASETS_STORAGE_PATTERN_BRACES_H_

#include <cstddef>
#include <string>
#include <vector>

#include "headrace/core/status.h"

namespace headrace::internal {

// The most names that one pattern may stand for.
inline constexpr size_t kMaxNames = 1 << 20;

// "{a,b}-{08..10}" gives six names, in order. A path that exists is itself.
absl::StatusOr<std::vector<std::string>> ExpandBraces(
    const std::string& pattern);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_PATTERN_BRACES_H_
