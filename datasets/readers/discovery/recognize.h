#ifndef HEADRACE_DATASETS_READERS_DISCOVERY_RECOGNIZE_H_
#define HEADRACE_DATASETS_READERS_DISCOVERY_RECOGNIZE_H_

#include <string>

#include "headrace/core/status.h"

namespace headrace {

struct Recognized {
  std::string kind;
  std::string path;
};

// Which reader a bare path is for, from the names and first bytes of what is
// there. If several fit, the error lists them as KIND:PATH.
absl::StatusOr<Recognized> Recognize(const std::string& path);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_DISCOVERY_RECOGNIZE_H_
