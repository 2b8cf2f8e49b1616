#include "headrace/datasets/readers/photos/sibling_classes.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

// The names are sorted. There are none for a folder that cannot be listed.
std::vector<std::string> Subfolders(const FolderLister& lister,
                                    const std::string& folder) {
  std::vector<std::string> names =
      lister.List(folder).value_or(FolderEntries()).folders;
  std::ranges::sort(names);
  return names;
}

bool IsTrainingSplitOf(std::string split, std::string sibling) {
  constexpr std::string_view kWord = "train";
  absl::AsciiStrToLower(&split);
  absl::AsciiStrToLower(&sibling);
  const size_t at = sibling.find(kWord);
  if (at == std::string::npos) return false;
  const std::string_view name = sibling;
  return split.starts_with(name.substr(0, at)) &&
         split.ends_with(
             absl::StripPrefix(name.substr(at + kWord.size()), "ing"));
}

absl::Status Compare(const std::string& root,
                     const std::vector<std::string>& classes,
                     const FolderLister& lister, const std::string& training) {
  const std::vector<std::string> all = Subfolders(lister, training);
  if (!std::ranges::includes(all, classes)) return absl::OkStatus();
  const auto [shifted, lacking] = std::ranges::mismatch(classes, all);
  if (shifted == classes.end()) return absl::OkStatus();
  const std::string path = Printable(training);
  return InvalidArgument(
      Printable(root), ": it lacks the class ", Quoted(*lacking), " of ", path,
      ", so ", Quoted(*shifted), " would get another label than there. Give ",
      "classes=ImageFolder('", path,
      "').classes, or classes=[] to number this folder by itself");
}

}  // namespace

absl::Status CheckSiblingClasses(const std::string& root,
                                 const std::vector<std::string>& classes,
                                 const FolderLister& lister) {
  const std::string bucket(IsUrl(root) ? OriginOf(root) : "");
  // Either the split or the path to it may be a link.
  for (const std::string& spelling : std::set{root, CanonicalPath(root)}) {
    std::filesystem::path split =
        (std::filesystem::path(spelling.substr(bucket.size())) / "")
            .lexically_normal()
            .parent_path();
    std::string below;
    for (int level = 0; level < 2; ++level, split = split.parent_path()) {
      const std::string name = split.filename();
      if (absl::StrContainsIgnoreCase(name, "train")) break;
      for (const std::string& sibling :
           Subfolders(lister, bucket + split.parent_path().string())) {
        if (!IsTrainingSplitOf(name, sibling)) continue;
        ABSL_RETURN_IF_ERROR(Compare(
            root, classes, lister,
            bucket + (split.parent_path() / (sibling + below)).string()));
      }
      below = "/" + name;
    }
  }
  return absl::OkStatus();
}

}  // namespace headrace::internal
