#ifndef HEADRACE_DATASETS_STORAGE_LISTED_PATHS_H_
#define HEADRACE_DATASETS_STORAGE_LISTED_PATHS_H_

#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "headrace/core/status.h"

namespace headrace::internal {

// Finds the files that a manifest or an annotation file names, which another
// machine may have written: with backslashes, or under folders of its own.
class ListedPaths {
 public:
  // `root` is absolute, and ends in a slash.
  explicit ListedPaths(std::string root) : root_(std::move(root)) {}

  // A name that is found is taken as it is. Otherwise an absolute name
  // or a URL loses leading folders until it names a file below the root, and a
  // relative name loses those that repeat the root's. Fails if two names come
  // to mean one file. A file that is not found is left for its sample to
  // report.
  absl::StatusOr<std::string> Find(const std::string& name);

 private:
  // Empty if the file is nowhere.
  std::string FolderOf(const std::string& folder, std::string_view file) const;

  const std::string root_;
  std::unordered_map<std::string, std::string>
      folders_;  // As written, and as found.
  std::unordered_map<std::string, std::string>
      names_;  // Of the files that moved, by path.
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_LISTED_PATHS_H_
