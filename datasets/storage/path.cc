#include "headrace/datasets/storage/path.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "headrace/core/environment.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {
namespace {

// An empty `user` is the caller. Empty if there is none.
std::string HomeOf(const std::string& user) {
  if (std::string home = internal::FromEnvironment({"HOME"});
      user.empty() && !home.empty())
    return home;
  passwd entry;
  passwd* found = nullptr;
  char strings[4096];
  user.empty()
      ? getpwuid_r(getuid(), &entry, strings, sizeof strings, &found)
      : getpwnam_r(user.c_str(), &entry, strings, sizeof strings, &found);
  return found != nullptr ? found->pw_dir : "";
}

}  // namespace

std::string ExpandHome(std::string_view path) {
  if (!path.starts_with('~')) return std::string(path);
  const size_t end = std::min(path.find('/'), path.size());
  std::string home = HomeOf(std::string(path.substr(1, end - 1)));
  return home.empty() ? std::string(path) : home.append(path.substr(end));
}

std::string AbsolutePath(std::string_view path) {
  std::string expanded = ExpandHome(path);
  if (expanded.starts_with('/') || IsUrl(expanded)) return expanded;
  std::error_code error;
  const auto absolute = std::filesystem::absolute(expanded, error);
  return error ? expanded : absolute.string();
}

std::string CanonicalPath(std::string_view path) {
  if (IsUrl(path)) return UnsignedName(path);
  std::string absolute = AbsolutePath(path);
  std::error_code error;
  const auto canonical = std::filesystem::weakly_canonical(absolute, error);
  if (error) return absolute;
  return (path.ends_with('/') ? canonical / "" : canonical).string();
}

bool Exists(std::string_view path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool IsLitter(std::string_view name) {
  static constexpr std::string_view kNames[] = {
      // macOS
      "__MACOSX", "Icon\r", "Network Trash Folder", "Temporary Items",
      "TheVolumeSettingsFolder",
      // Windows
      "$RECYCLE.BIN", "System Volume Information", "Thumbs.db", "ehthumbs.db",
      "desktop.ini",
      // Synology and QNAP
      "@eaDir", "#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot",
      // Linux, Python and old tars
      "lost+found", "__pycache__", "PaxHeader"};
  return name.starts_with('.') || name.starts_with("PaxHeaders") ||
         name.ends_with(":Zone.Identifier") ||
         std::ranges::any_of(kNames, [name](std::string_view litter) {
           return name.size() == litter.size() &&
                  absl::EqualsIgnoreCase(name, litter);
         });
}

}  // namespace headrace
