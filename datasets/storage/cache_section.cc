#include "headrace/datasets/storage/cache_section.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "headrace/datasets/storage/cache_folder.h"
#include "headrace/datasets/storage/output_file.h"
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

std::string CacheSection::Entry(SourceDigests source, uint64_t content,
                                std::string_view suffix) const {
  const auto stem_of = [](uint64_t digest) {
    return absl::StrCat(absl::Hex(digest, absl::kZeroPad16), "-");
  };
  const std::string stems[] = {stem_of(source.canonical),
                               stem_of(source.as_spelt)};
  const std::string rest =
      absl::StrCat(absl::Hex(content, absl::kZeroPad16), ".", suffix);
  for (const std::string& stem : stems) {
    for (auto other = names_.lower_bound(stem);
         other != names_.end() && other->starts_with(stem); ++other) {
      std::error_code ignored;
      if (absl::StrContains(*other, suffix) && !other->starts_with(stem + rest))
        std::filesystem::remove(folder_ + *other, ignored);
    }
  }
  return absl::StrCat(folder_, stems[names_.contains(stems[1] + rest) ? 1 : 0],
                      rest);
}

}  // namespace headrace::internal
