#ifndef HEADRACE_DATASETS_STORAGE_CACHE_SECTION_H_
#define HEADRACE_DATASETS_STORAGE_CACHE_SECTION_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"
#include "headrace/datasets/storage/output_file.h"

namespace headrace::internal {

// A subfolder of the cache, whose files are each derived from one source. It is
// listed once, however many entries are asked for. Threads may share it.
class CacheSection {
 public:
  // Makes FOLDER/NAME, and removes what killed writers have left there. No
  // `folder` means headrace's cache folder.
  static absl::StatusOr<CacheSection> Open(
      const std::optional<std::string>& folder, std::string_view name);

  // The path SOURCE-CONTENT.SUFFIX, with the digests of where the source is and
  // of what it holds, in hex. It removes what was derived from that source's
  // earlier content.
  std::string Entry(uint64_t source, uint64_t content,
                    std::string_view suffix) const;

 private:
  std::string folder_;  // Ends with a slash.
  std::set<std::string> names_;
};

// Makes the entry at `path`, unless it `is_there`. Of all the threads and
// processes that ask at once, one calls `write`, and the entry appears whole or
// not at all. The others wait for it, or without `waits` fail with kAborted.
absl::Status MakeEntryOnce(const std::string& path,
                           absl::FunctionRef<bool()> is_there,
                           absl::FunctionRef<absl::Status(OutputFile&)> write,
                           bool waits = true);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_CACHE_SECTION_H_
