#include "headrace/datasets/io/cache.h"

#include <cstdlib>
#include <filesystem>
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

std::filesystem::path FromEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

absl::StatusOr<std::string> CacheFolder() {
  if (const auto own = FromEnvironment("HEADRACE_CACHE"); !own.empty())
    return ExpandHome(own.string());
  // The XDG specification says to ignore a relative path.
  if (const auto xdg = FromEnvironment("XDG_CACHE_HOME"); xdg.is_absolute())
    return (xdg / "headrace").string();
  if (std::string cache = ExpandHome("~/.cache/headrace");
      !cache.starts_with('~'))
    return cache;
  return absl::NotFoundError(
      "there is no home folder for the cache; set HEADRACE_CACHE");
}

}  // namespace headrace
