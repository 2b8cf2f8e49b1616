// The one matcher of folders and globs, so that every kind of storage gives the
// same files for a pattern.

#ifndef HEADRACE_DATASETS_STORAGE_PATTERN_GLOB_H_
#define HEADRACE_DATASETS_STORAGE_PATTERN_GLOB_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/status.h"
#include "headrace/datasets/storage/storage.h"

namespace headrace::internal {

// `*`, `?` and `[...]` match within one part of a path, and `**` matches any
// number of parts. No wildcard matches a hidden name, or litter. A folder that
// matches stands for the files in it.
class Glob {
 public:
  // With `recursive`, a folder also stands for the files of its subfolders.
  Glob(std::string_view pattern, bool recursive);

  // The pattern's parts before its first wildcard, with a final slash unless
  // there are none. Every match starts with this.
  const std::string& folder() const { return folder_; }

  enum class Match {
    kNone,
    kInFolder,  // The file is in a folder that the pattern matches.
    kWhole      // The pattern matches the file's own name.
  };
  Match MatchFile(std::string_view path) const;

  // Whether a file below this folder could match.
  bool MayHold(std::string_view path) const;

  // The pattern with its wildcards taken as plain characters.
  static Glob OfFolder(std::string_view path, bool recursive);

 private:
  struct Progress;
  Progress Follow(std::string_view path) const;

  std::string folder_;
  std::vector<std::string> parts_;
  bool recursive_;
};

struct FoundFile {
  std::string name;
  Glob::Match match = Glob::Match::kWhole;
};

struct FoundFiles {
  std::string folder;  // As Glob::folder(). Empty if one file was named.
  std::vector<FoundFile> files;  // Sorted by their names' bytes.
};

// The files among `names` that match.
FoundFiles SelectFiles(const Glob& glob, std::vector<std::string> names);

// The files that a path, a folder or a glob stands for, on a disk or in a
// bucket. HTTP has no listing, so its URL is one file. So is a missing path,
// which is for whoever opens it to report.
absl::StatusOr<FoundFiles> FindFiles(const std::string& pattern, bool recursive,
                                     const Storage& storage);

bool HasWildcard(std::string_view pattern);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_PATTERN_GLOB_H_
