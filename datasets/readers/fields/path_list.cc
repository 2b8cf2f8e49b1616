#include "headrace/datasets/readers/fields/path_list.h"

#include <algorithm>

#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"

namespace headrace::internal {

PathList::PathList(const std::vector<std::string>& paths) {
  const std::string here = AbsolutePath("./");
  const auto absolute = [&here](const std::string& path) {
    std::string expanded = ExpandHome(path);
    return expanded.starts_with('/')
               ? expanded
               : here.substr(0, here.size() - 2) + expanded;
  };
  if (!paths.empty()) root_ = absolute(paths[0]);
  for (const std::string& path : paths)
    root_.erase(std::ranges::mismatch(root_, absolute(path)).in1, root_.end());
  root_.resize(root_.rfind('/') + 1);
  for (const std::string& path : paths) {
    names_.Add(absolute(path).substr(root_.size()));
    digest_.Add(names_[names_.size() - 1]);
  }
}

absl::StatusOr<Tensor> PathList::Fetch(int64_t index) const {
  return ReadFile(Origin(index));
}

Digest PathList::CanonicalPlace() const {
  return Digest(digest_).Add(CanonicalPath(root_));
}

}  // namespace headrace::internal
