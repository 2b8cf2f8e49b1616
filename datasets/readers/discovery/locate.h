// Finds a dataset's files wherever people keep them: in the folder given, a few
// folders below it, in an archive, or beside the one file given.

#ifndef HEADRACE_DATASETS_READERS_DISCOVERY_LOCATE_H_
#define HEADRACE_DATASETS_READERS_DISCOVERY_LOCATE_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "headrace/datasets/codecs/archive/stored_file.h"

namespace headrace {

inline constexpr int kMaxSearchDepth = 4;
inline constexpr int64_t kMaxSearchedEntries = 50000;

// Normalises a file's name so that its spellings compare equal: lower case, '-'
// for '.' and '_', and neither a compression's suffix nor a browser's " (1)".
std::string NameKey(std::string_view name);

// The kind of dataset that a folder or archive is named for, or empty.
std::string_view KindNamedBy(std::string_view name);

bool HasArchiveName(std::string_view name);

struct FileQuery {
  std::string_view kind;
  // Alternative sets of official file names, best first. Any one complete set
  // makes the dataset.
  std::vector<std::vector<std::string>> layouts;
  // The dataset's other files, which `path` may also name.
  std::vector<std::string> siblings;
  std::vector<std::string> extras;  // Optional files, returned if present.
};

struct FoundFiles {
  std::vector<StoredFile> needed;  // In the order of their layout.
  std::map<std::string, StoredFile> by_key;
};

// The shallowest folder with a whole layout wins, and unpacked files win over
// archives. A folder that is named for another kind is skipped, since the MNIST
// family shares its file names. Two equally good candidates are an error. No
// candidate is kNotFound, with the names tried.
absl::StatusOr<FoundFiles> FindFiles(const std::string& path,
                                     const FileQuery& query);

// Walks breadth first: calls `visit` with the path of each file in `folder`,
// then of each a level below, and so on within the limits above. Stops once
// `done` returns true after a level.
absl::Status WalkLevels(const std::string& folder,
                        absl::FunctionRef<void(const std::string&)> visit,
                        absl::FunctionRef<bool()> done);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_DISCOVERY_LOCATE_H_
