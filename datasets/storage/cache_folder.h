#ifndef HEADRACE_DATASETS_STORAGE_CACHE_FOLDER_H_
#define HEADRACE_DATASETS_STORAGE_CACHE_FOLDER_H_

#include <string>

#include "headrace/core/status.h"

namespace headrace {

// $HEADRACE_CACHE, else $XDG_CACHE_HOME/headrace, else ~/.cache/headrace. It
// may not exist yet. Fails only for a user without a home.
absl::StatusOr<std::string> CacheFolder();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_CACHE_FOLDER_H_
