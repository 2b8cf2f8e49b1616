#include "headrace/datasets/storage/pattern/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_split.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::string_view kWildcards = "*?[";

// A part that starts with a plain character may match a hidden name.
bool PartMatches(const std::string& part, const std::string& name) {
  return part == name || (fnmatch(part.c_str(), name.c_str(), 0) == 0 &&
                          !(IsLitter(name) && HasWildcard(part.substr(0, 1))));
}

// Links are followed, but not to a folder that the walk is already in.
absl::Status Walk(const Glob& glob, const std::string& folder,
                  std::vector<fs::path>& above, Names& files) {
  ABSL_RETURN_IF_ERROR(InterruptScope::Check());
  std::error_code error;
  const fs::path real = fs::canonical(folder.empty() ? "." : folder, error);
  if (error || std::ranges::count(above, real) != 0) return absl::OkStatus();
  above.push_back(real);
  for (fs::directory_iterator entry(real, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string path = folder + entry->path().filename().native();
    if (std::error_code ignored; !entry->is_directory(ignored)) {
      files.push_back(std::move(path));
    } else if (glob.MayHold(path)) {
      ABSL_RETURN_IF_ERROR(Walk(glob, path + "/", above, files));
    }
  }
  above.pop_back();
  return error ? FileError(folder, "list", error.value()) : absl::OkStatus();
}

absl::StatusOr<FoundFiles> FindInBucket(const std::string& pattern,
                                        bool recursive,
                                        const Storage& storage) {
  const size_t wildcard = pattern.find_first_of(kWildcards);
  const Glob glob(pattern, recursive);
  if (wildcard == std::string::npos && !pattern.ends_with('/') &&
      OriginOf(pattern) != pattern) {
    // Reading needs no permission to list. Some servers give a folder as an
    // empty object.
    const absl::StatusOr<Piece> start = storage.Read(pattern, {{0, 1}});
    if (start.ok() && start->object_size > 0)
      return FoundFiles{"", {{pattern}}};
    if (!absl::IsNotFound(start.status())) ABSL_RETURN_IF_ERROR(start.status());
  }
  ABSL_ASSIGN_OR_RETURN(Names names,
                        storage.List(wildcard == std::string::npos
                                         ? glob.folder()
                                         : pattern.substr(0, wildcard)));
  return SelectFiles(glob, std::move(names));
}

}  // namespace

bool HasWildcard(std::string_view pattern) {
  return pattern.find_first_of(kWildcards) != std::string_view::npos;
}

Glob::Glob(std::string_view pattern, bool recursive) : recursive_(recursive) {
  const size_t fixed =
      HasWildcard(pattern)
          ? pattern.rfind('/', pattern.find_first_of(kWildcards)) + 1
          : pattern.size();
  folder_ = pattern.substr(0, fixed);
  if (!folder_.empty() && !folder_.ends_with('/')) folder_ += '/';
  parts_ = absl::StrSplit(pattern.substr(fixed), '/', absl::SkipEmpty());
}

Glob Glob::OfFolder(std::string_view path, bool recursive) {
  Glob glob("", recursive);
  glob.folder_ = absl::StrCat(path, path.ends_with('/') ? "" : "/");
  return glob;
}

// The parts of a path are followed through the pattern as through an automaton,
// so that no pattern takes more than the product of the two lengths.
struct Glob::Progress {
  // at[i] says that the path so far matches the pattern's first i parts.
  std::vector<bool> at;
  // The parts that the path has below the deepest folder that matches, or -1.
  int below = -1;
};

Glob::Progress Glob::Follow(std::string_view path) const {
  const size_t end = parts_.size();
  Progress progress = {std::vector<bool>(end + 1)};
  if (!path.starts_with(folder_)) return progress;
  std::vector<bool>& at = progress.at;
  const auto skip_double_stars = [&] {
    for (size_t i = 0; i < end; ++i)
      at[i + 1] = at[i + 1] || (at[i] && parts_[i] == "**");
  };
  at[0] = true;
  skip_double_stars();
  for (const std::string& name : Names(absl::StrSplit(
           path.substr(folder_.size()), '/', absl::SkipEmpty()))) {
    progress.below = IsLitter(name)        ? -1
                     : at[end]             ? 1
                     : progress.below >= 0 ? progress.below + 1
                                           : -1;
    std::vector<bool> next(end + 1);
    for (size_t i = 0; i < end; ++i) {
      if (at[i] && PartMatches(parts_[i], name))
        next[parts_[i] == "**" ? i : i + 1] = true;
    }
    at = std::move(next);
    skip_double_stars();
  }
  return progress;
}

Glob::Match Glob::MatchFile(std::string_view path) const {
  if (path.ends_with('/')) return Match::kNone;  // A bucket's folder marker.
  const auto [at, below] = Follow(path);
  if (at.back() && !parts_.empty()) return Match::kWhole;
  return below == 1 || (below > 1 && recursive_) ? Match::kInFolder
                                                 : Match::kNone;
}

bool Glob::MayHold(std::string_view path) const {
  const auto [at, below] = Follow(path);
  return std::ranges::count(at, true) != 0 || (below > 0 && recursive_);
}

FoundFiles SelectFiles(const Glob& glob, Names names) {
  std::ranges::sort(names);
  FoundFiles found = {glob.folder()};
  for (std::string& name : names) {
    if (const Glob::Match match = glob.MatchFile(name);
        match != Glob::Match::kNone)
      found.files.push_back({std::move(name), match});
  }
  return found;
}

absl::StatusOr<FoundFiles> FindFiles(const std::string& pattern, bool recursive,
                                     const Storage& storage) {
  if (pattern.starts_with("s3://"))
    return FindInBucket(pattern, recursive, storage);
  std::error_code ignored;
  const bool is_folder = fs::is_directory(pattern, ignored);
  if (!is_folder &&
      (IsUrl(pattern) || !HasWildcard(pattern) || Exists(pattern)))
    return FoundFiles{"", {{pattern}}};
  const Glob glob =
      is_folder ? Glob::OfFolder(pattern, recursive) : Glob(pattern, recursive);
  std::vector<fs::path> above;
  Names names;
  ABSL_RETURN_IF_ERROR(Walk(glob, glob.folder(), above, names));
  return SelectFiles(glob, std::move(names));
}

}  // namespace headrace::internal
