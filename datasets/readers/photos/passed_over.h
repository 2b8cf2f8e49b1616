#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PASSED_OVER_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PASSED_OVER_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/readers/photos/folder_walk.h"
#include "headrace/datasets/storage/name_list.h"

namespace headrace::internal {

// The files of an image folder that are not samples, and that its owner may
// think are. Paths are from the root.
class PassedOver {
 public:
  // `root` ends with a slash. If the lister has the user's extensions, any
  // other file is meant to be left out.
  PassedOver(std::string root, FolderLister lister)
      : root_(std::move(root)), lister_(std::move(lister)) {}

  // An image that is in no class's folder.
  void AddLoose(std::string path);

  // A file in a class's folder that is not named as an image.
  void AddOther(std::string path);

  // Fails if one of the other files is an image nonetheless.
  absl::Status Check(const NameList& samples) const;

  // Lists the files in `info.details`, and warns of loose images.
  void Report(DatasetInfo& info) const;

 private:
  struct Group {
    void Add(std::string path);
    std::string Names() const;

    int64_t count = 0;
    std::vector<std::string> first;  // Sorted.
  };

  std::string root_;
  FolderLister lister_;
  Group loose_, misnamed_;
  std::set<std::string> misnamed_extensions_;
  std::map<std::string, Group> by_extension_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PASSED_OVER_H_
