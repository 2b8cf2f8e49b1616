#include "headrace/datasets/storage/cache_folder.h"

#include <filesystem>

#include "headrace/core/environment.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {

absl::StatusOr<std::string> CacheFolder() {
  if (const std::string own = internal::FromEnvironment({"HEADRACE_CACHE"});
      !own.empty())
    return ExpandHome(own);
  // The XDG specification says to ignore a relative path.
  if (const std::filesystem::path xdg =
          internal::FromEnvironment({"XDG_CACHE_HOME"});
      xdg.is_absolute())
    return (xdg / "headrace").string();
  if (std::string cache = ExpandHome("~/.cache/headrace");
      !cache.starts_with('~'))
    return cache;
  return absl::NotFoundError(
      "there is no home folder for the cache; set HEADRACE_CACHE");
}

}  // namespace headrace
