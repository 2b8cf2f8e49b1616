// Lists folders of images. Links are followed. Hidden names, and what archivers
// and desktops leave behind, are passed over.

#ifndef HEADRACE_DATASETS_READERS_PHOTOS_FOLDER_WALK_H_
#define HEADRACE_DATASETS_READERS_PHOTOS_FOLDER_WALK_H_

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"
#include "headrace/datasets/storage/name_list.h"
#include "headrace/datasets/storage/storage.h"

namespace headrace::internal {

// Identifies a folder, by whatever path it is reached.
using FolderIdentity = std::pair<dev_t, ino_t>;

// What a folder holds, in no order.
struct FolderEntries {
  FolderIdentity identity;
  std::vector<std::string> folders;
  NameList images, others;
};

// The endings of the files to take. Nothing means those of images.
using Extensions = std::optional<std::vector<std::string>>;

// Returns DatasetInfo::state_advice, for when the default listing has taken
// `name`.
std::string AdviceOnListing(std::string_view name);

// Lists folders on disk or in a bucket.
class FolderLister {
 public:
  // It serves `folders`, and those beside and below them. `extensions` are the
  // user's, which may lack their dots.
  static absl::StatusOr<FolderLister> Create(
      absl::Span<const std::string> folders, Extensions extensions,
      const RemoteOptions& remote);

  const Extensions& extensions() const { return extensions_; }

  absl::StatusOr<FolderEntries> List(const std::string& path) const;

  // Visits the folder `root + start` and all below it, with their paths from
  // `root`, which ends with a slash. As in torchvision they come sorted by
  // those paths, so "a/b" follows "a-b". A link to one of `above` is an error.
  absl::Status Walk(
      const std::string& root, const std::string& start,
      std::vector<FolderIdentity> above,
      absl::FunctionRef<void(const std::string&, const FolderEntries&)> visit)
      const;

  // Returns the path from `root`, which ends with a slash, of every image below
  // it, sorted. Unless extensions were given, a file such as a.heic yields to a
  // copy in a common format, such as a.jpg.
  absl::StatusOr<std::vector<std::string>> ListImages(
      const std::string& root) const;

  // Whether the file starts as an image does, whatever its name.
  bool HoldsImage(const std::string& path) const;

 private:
  absl::StatusOr<FolderEntries> ListInBucket(const std::string& path) const;

  std::shared_ptr<const Storage> storage_;
  Extensions extensions_;
};

// The path of `name` in `folder`, which is empty for the root.
inline std::string Below(std::string_view folder, std::string_view name) {
  return absl::StrCat(folder, folder.empty() ? "" : "/", name);
}

// Fails, naming it, unless `path` is a folder or a URL.
absl::Status RequireFolder(const std::string& path);

// `path` made absolute, with a slash at its end.
std::string AsFolder(const std::string& path);

// `path` without the extension of its last part.
std::string_view StemOf(std::string_view path);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_PHOTOS_FOLDER_WALK_H_
