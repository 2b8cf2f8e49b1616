#ifndef HEADRACE_DATASETS_STORAGE_CACHE_SECTION_H_
#define HEADRACE_DATASETS_STORAGE_CACHE_SECTION_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "headrace/core/status.h"

namespace headrace::internal {

// Digests of where a source is.
struct SourceDigests {
  uint64_t canonical = 0;
  // Of the path as the user spelt it. Existing caches may be named by this.
  uint64_t as_spelt = 0;
};

// A subfolder of the cache, whose files are each derived from one source. It is
// listed once, however many entries are asked for. Threads may share it.
class CacheSection {
 public:
  // Makes FOLDER/NAME, and removes what killed writers have left there. No
  // `folder` means headrace's cache folder.
  static absl::StatusOr<CacheSection> Open(
      const std::optional<std::string>& folder, std::string_view name);

  // The path SOURCE-CONTENT.SUFFIX, with the digests in hex. It removes what
  // was derived from that source's earlier content.
  std::string Entry(SourceDigests source, uint64_t content,
                    std::string_view suffix) const;

 private:
  std::string folder_;  // Ends with a slash.
  std::set<std::string> names_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_CACHE_SECTION_H_
