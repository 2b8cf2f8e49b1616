#include "headrace/datasets/readers/photos/folder_walk.h"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <memory>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

bool IsSample(std::string_view name, const Extensions& extensions) {
  if (!extensions) return HasImageExtension(name);
  return std::ranges::any_of(*extensions, [name](const std::string& extension) {
    return absl::EndsWithIgnoreCase(name, extension);
  });
}

}  // namespace

absl::StatusOr<FolderLister> FolderLister::Create(
    absl::Span<const std::string> folders, Extensions extensions,
    const RemoteOptions& remote) {
  if (extensions && extensions->empty())
    return InvalidArgument("extensions is empty");
  for (size_t i = 0; extensions && i < extensions->size(); ++i) {
    std::string& extension = (*extensions)[i];
    if (!extension.empty() && extension[0] != '.') extension.insert(0, 1, '.');
  }
  FolderLister lister;
  lister.extensions_ = std::move(extensions);
  ABSL_ASSIGN_OR_RETURN(lister.storage_, Storage::For(folders, remote));
  return lister;
}

std::string AdviceOnListing(std::string_view name) {
  if (HasCommonImageExtension(name)) return "";
  return absl::StrCat("Earlier releases left out files such as ", Quoted(name),
                      "; a state of theirs loads with extensions=['",
                      absl::StrJoin(kCommonImageExtensions, "', '"), "']");
}

absl::StatusOr<FolderEntries> FolderLister::ListInBucket(
    const std::string& path) const {
  const std::string folder = AsFolder(path);
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                        storage_->List(folder, /*one_level=*/true));
  if (names.empty())
    return absl::NotFoundError(Printable(folder) +
                               ": the bucket has no such folder");
  // A bucket has no links, so a folder's depth tells it from all above it.
  FolderEntries entries = {{0, folder.size()}};
  for (std::string_view name : names) {
    if (!absl::ConsumePrefix(&name, folder)) continue;
    const bool is_folder = absl::ConsumeSuffix(&name, "/");
    if (name.empty() || IsLitter(name)) continue;
    if (is_folder) {
      entries.folders.emplace_back(name);
    } else {
      (IsSample(name, extensions_) ? entries.images : entries.others).Add(name);
    }
  }
  return entries;
}

absl::StatusOr<FolderEntries> FolderLister::List(
    const std::string& path) const {
  ABSL_RETURN_IF_ERROR(InterruptScope::Check());
  if (IsUrl(path)) return ListInBucket(path);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()),
                                                   closedir);
  struct stat facts;
  if (folder == nullptr || fstat(dirfd(folder.get()), &facts) != 0)
    return FileError(path, "list", errno);
  FolderEntries entries = {{facts.st_dev, facts.st_ino}};
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (IsLitter(name)) continue;
    const bool must_ask =
        entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
    if (must_ask
            ? fstatat(dirfd(folder.get()), entry->d_name, &facts, 0) == 0 &&
                  S_ISDIR(facts.st_mode)
            : entry->d_type == DT_DIR) {
      entries.folders.emplace_back(name);
    } else {
      (IsSample(name, extensions_) ? entries.images : entries.others).Add(name);
    }
  }
  if (errno != 0) return FileError(path, "list", errno);
  return entries;
}

absl::Status FolderLister::Walk(
    const std::string& root, const std::string& start,
    std::vector<FolderIdentity> above,
    absl::FunctionRef<void(const std::string&, const FolderEntries&)> visit)
    const {
  std::map<std::string, std::vector<FolderIdentity>> pending;
  pending.emplace(start, std::move(above));
  while (!pending.empty()) {
    auto next = pending.extract(pending.begin());
    const std::string& path = next.key();
    std::vector<FolderIdentity>& parents = next.mapped();
    ABSL_ASSIGN_OR_RETURN(const FolderEntries entries, List(root + path));
    if (std::ranges::find(parents, entries.identity) != parents.end())
      return DataLoss(Printable(root + path),
                      ": a link leads back to a folder above it");
    parents.push_back(entries.identity);
    for (const std::string& child : entries.folders)
      pending.emplace(Below(path, child), parents);
    visit(path, entries);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> FolderLister::ListImages(
    const std::string& root) const {
  std::vector<std::string> paths;
  ABSL_RETURN_IF_ERROR(Walk(
      root, "", {}, [&](const std::string& path, const FolderEntries& entries) {
        for (int64_t i = 0; i < entries.images.size(); ++i)
          paths.push_back(Below(path, entries.images[i]));
      }));
  std::ranges::sort(paths);
  if (extensions_ || std::ranges::all_of(paths, HasCommonImageExtension))
    return paths;
  std::set<std::string, std::less<>> common;
  for (const std::string& path : paths) {
    if (HasCommonImageExtension(path)) common.emplace(StemOf(path));
  }
  std::erase_if(paths, [&common](const std::string& path) {
    return !HasCommonImageExtension(path) && common.contains(StemOf(path));
  });
  return paths;
}

bool FolderLister::HoldsImage(const std::string& path) const {
  const absl::StatusOr<Piece> head = storage_->Read(path, {{0, kSniffBytes}});
  return head.ok() && Sniff(AsText(head->bytes)).content == Content::kImage;
}

absl::Status RequireFolder(const std::string& path) {
  if (IsUrl(path)) return absl::OkStatus();
  struct stat facts;
  if (stat(path.c_str(), &facts) != 0) return FileError(path, "open", errno);
  return S_ISDIR(facts.st_mode) ? absl::OkStatus()
                                : FileError(path, "open", ENOTDIR);
}

std::string AsFolder(const std::string& path) {
  if (IsUrl(path)) return UrlBelow(path, "");
  return AbsolutePath(path.ends_with('/') ? path
                      : path.empty()      ? "./"
                                          : path + "/");
}

std::string_view StemOf(std::string_view path) {
  const size_t dot = path.find_last_of("./");
  return dot != std::string_view::npos && path[dot] == '.' ? path.substr(0, dot)
                                                           : path;
}

}  // namespace headrace::internal
