#include "headrace/datasets/storage/listed_paths.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

std::string Below(const std::string& root, const std::string& name) {
  return name.starts_with('/') ? name : UrlBelow(root, name);
}

}  // namespace

absl::StatusOr<std::string> ListedPaths::Find(const std::string& name) {
  const size_t end = name.find_last_of("/\\") + 1;
  if (end == 0) return Below(root_, name);
  if (IsUrl(root_))
    return Below(root_, absl::StrReplaceAll(name, {{"\\", "/"}}));
  const std::string written = name.substr(0, end), file = name.substr(end);
  std::string& folder = folders_[written];
  if (folder.empty()) folder = FolderOf(written, file);
  if (folder.empty() || folder == Below(root_, written))
    return Below(root_, name);
  const auto& [path, first] = *names_.emplace(folder + file, name).first;
  if (first == name) return path;
  return DataLoss(Quoted(first), " and ", Quoted(name), " would both be ",
                  Printable(path),
                  "; give the folder that holds both of their folders");
}

std::string ListedPaths::FolderOf(const std::string& folder,
                                  std::string_view file) const {
  const std::string slashed = absl::StrReplaceAll(folder, {{"\\", "/"}});
  const bool is_foreign = slashed.starts_with('/') ||
                          slashed.starts_with("../") ||
                          absl::StrContains(slashed, ":/");
  std::vector<std::string> places = {Below(root_, folder)};
  if (slashed != folder) places.push_back(Below(root_, slashed));
  for (size_t start = 0; (start = slashed.find('/', start) + 1) != 0;) {
    const std::string lost =
        absl::StrCat("/", absl::StripPrefix(slashed.substr(0, start), "./"));
    if (is_foreign || root_.ends_with(lost))
      places.push_back(root_ + slashed.substr(start));
  }
  if (places.size() == 1) return places[0];
  // LVIS takes the images of one split from both of COCO's folders.
  if (IsUrl(folder))
    places.push_back(absl::StrCat(
        root_, "..", slashed.substr(slashed.rfind('/', slashed.size() - 2))));
  for (const std::string& place : places) {
    if (Exists(absl::StrCat(place, file))) return place;
  }
  return "";
}

}  // namespace headrace::internal
