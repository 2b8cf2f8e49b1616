#ifndef HEADRACE_DATASETS_READERS_PHOTOS_CACHE_ENTRY_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_CACHE_ENTRY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/core/status.h"

namespace headrace::internal {

// The path FOLDER/SECTION/SOURCE-CONTENT.SUFFIX for something derived from a
// source, with the two digests in hex. It makes the folder, and removes what
// was derived from that source's earlier content.
absl::StatusOr<std::string> CacheEntryPath(
    const std::optional<std::string>& folder, std::string_view section,
    uint64_t source, uint64_t content, std::string_view suffix);

// Makes `path` absolute, so that it survives a change of the working folder.
std::string AbsolutePath(const std::string& path);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_CACHE_ENTRY_H_
