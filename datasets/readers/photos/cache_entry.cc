#include "headrace/datasets/readers/photos/cache_entry.h"

#include <filesystem>
#include <system_error>

#include "headrace/datasets/io/cache.h"
#include "headrace/datasets/storage/output_file.h"

namespace headrace::internal {

absl::StatusOr<std::string> CacheEntryPath(
    const std::optional<std::string>& folder, std::string_view section,
    uint64_t source, uint64_t content, std::string_view suffix) {
  if (folder && folder->empty())
    return InvalidArgument("cache_folder is empty");
  ABSL_ASSIGN_OR_RETURN(const std::string root,
                        folder ? *folder : CacheFolder());
  const std::string parent = absl::StrCat(AbsolutePath(root), "/", section);
  ABSL_RETURN_IF_ERROR(MakeFolder(parent));
  const std::string stem =
      absl::StrCat(absl::Hex(source, absl::kZeroPad16), "-");
  const std::string name =
      absl::StrCat(stem, absl::Hex(content, absl::kZeroPad16), ".", suffix);

  // An old entry that stays only takes space, so errors do not matter here.
  std::error_code error, ignored;
  for (std::filesystem::directory_iterator entry(parent, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string other = entry->path().filename().string();
    if (other.starts_with(stem) && other.ends_with(suffix) && other != name)
      std::filesystem::remove(entry->path(), ignored);
  }
  return absl::StrCat(parent, "/", name);
}

std::string AbsolutePath(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute.string();
}

}  // namespace headrace::internal
