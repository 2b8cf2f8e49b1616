#ifndef HEADRACE_DATASETS_READERS_PHOTOS_CLASS_LABELS_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_CLASS_LABELS_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "headrace/core/status.h"

namespace headrace::internal {

using ClassLabels = std::map<std::string, int64_t, std::less<>>;

// Each class's place in the list.
inline absl::StatusOr<ClassLabels> LabelsByName(
    const std::vector<std::string>& classes) {
  ClassLabels labels;
  for (const std::string& name : classes) {
    if (!labels.emplace(name, labels.size()).second)
      return InvalidArgument("classes: ", Quoted(name), " is listed twice");
  }
  return labels;
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_CLASS_LABELS_H_
