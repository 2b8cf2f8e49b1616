#include "headrace/datasets/storage/cache_section.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "headrace/datasets/storage/cache_folder.h"
#include "headrace/datasets/storage/file_lock.h"
#include "headrace/datasets/storage/path.h"

namespace headrace::internal {

absl::StatusOr<CacheSection> CacheSection::Open(
    const std::optional<std::string>& folder, std::string_view name) {
  if (folder && folder->empty())
    return InvalidArgument("cache_folder is empty");
  ABSL_ASSIGN_OR_RETURN(const std::string root,
                        folder ? *folder : CacheFolder());
  CacheSection section;
  section.folder_ = absl::StrCat(AbsolutePath(root), "/", name, "/");
  ABSL_RETURN_IF_ERROR(MakeFolder(section.folder_));
  RemoveAbandonedFiles(section.folder_);
  // An old entry that stays only takes space, so errors do not matter here.
  std::error_code error;
  for (std::filesystem::directory_iterator entry(section.folder_, error), end;
       !error && entry != end; entry.increment(error))
    section.names_.insert(entry->path().filename());
  return section;
}

std::string CacheSection::Entry(uint64_t source, uint64_t content,
                                std::string_view suffix) const {
  const std::string stem =
      absl::StrCat(absl::Hex(source, absl::kZeroPad16), "-");
  const std::string name =
      absl::StrCat(stem, absl::Hex(content, absl::kZeroPad16), ".", suffix);
  for (auto other = names_.lower_bound(stem);
       other != names_.end() && other->starts_with(stem); ++other) {
    std::error_code ignored;
    if (absl::StrContains(*other, suffix) && !other->starts_with(name))
      std::filesystem::remove(folder_ + *other, ignored);
  }
  return folder_ + name;
}

absl::Status MakeEntryOnce(const std::string& path,
                           absl::FunctionRef<bool()> is_there,
                           absl::FunctionRef<absl::Status(OutputFile&)> write,
                           bool waits) {
  if (is_there()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(
      const FileLock lock, FileLock::Acquire(path + ".lock", [waits] {
        return waits ? absl::OkStatus()
                     : absl::AbortedError("another process is making it");
      }));
  if (is_there()) return absl::OkStatus();
  // CacheSection::Open has tidied the folder.
  ABSL_ASSIGN_OR_RETURN(OutputFile out,
                        OutputFile::Create(path, /*already_tidied=*/true));
  ABSL_RETURN_IF_ERROR(write(out));
  return out.Commit();
}

}  // namespace headrace::internal
