#ifndef HEADRACE_DATASETS_READERS_PHOTOS_PASSED_OVER_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_PASSED_OVER_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "headrace/datasets/dataset.h"

namespace headrace::internal {

// The files of an image folder that are not samples, and that its owner may
// think are. Paths are from the root.
class PassedOver {
 public:
  // An image that is in no class's folder.
  void AddLoose(std::string path);

  // A file in a class's folder that is not named as an image.
  void AddOther(std::string path);

  // Lists them in `info.details`. It warns of loose images, and of other files
  // unless they hold text or the user has `chosen_extensions`.
  void Report(const std::string& root, bool chosen_extensions,
              DatasetInfo& info) const;

 private:
  struct Group {
    void Add(std::string path);
    std::string Names() const;

    int64_t count = 0;
    std::vector<std::string> first;  // Sorted.
  };

  Group loose_;
  std::map<std::string, Group> by_extension_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_PASSED_OVER_H_
