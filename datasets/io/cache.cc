#include "headrace/datasets/io/cache.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace headrace {
namespace {

std::filesystem::path FromEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path Home() {
  if (auto home = FromEnvironment("HOME"); !home.empty()) return home;
  passwd entry;
  passwd* found = nullptr;
  char strings[4096];
  getpwuid_r(getuid(), &entry, strings, sizeof strings, &found);
  return found != nullptr ? found->pw_dir : "";
}

}  // namespace

absl::StatusOr<std::string> CacheFolder() {
  if (const auto own = FromEnvironment("HEADRACE_CACHE"); !own.empty())
    return own.string();
  // The XDG specification says to ignore a relative path.
  if (const auto xdg = FromEnvironment("XDG_CACHE_HOME"); xdg.is_absolute())
    return (xdg / "headrace").string();
  if (const auto home = Home(); !home.empty())
    return (home / ".cache/headrace").string();
  return absl::NotFoundError(
      "there is no home folder for the cache; set HEADRACE_CACHE");
}

}  // namespace headrace
