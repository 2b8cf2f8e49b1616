#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>
#include <string_view>
#include <utility>

#include "headrace/core/digest.h"
#include "headrace/datasets/readers/photos/cache_entry.h"
#include "headrace/datasets/readers/photos/name_list.h"
#include "headrace/datasets/readers/photos/photo_dataset.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/storage/file.h"

namespace headrace {
namespace {

using internal::NameList;

// Identifies a folder, by whatever path it is reached.
using Identity = std::pair<dev_t, ino_t>;

struct Entries {
  Identity identity;
  std::vector<std::string> folders;
  NameList images;
};

absl::StatusOr<Entries> ListFolder(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()),
                                                   closedir);
  struct stat facts;
  if (folder == nullptr || fstat(dirfd(folder.get()), &facts) != 0)
    return FileError(path, "list", errno);
  Entries entries = {{facts.st_dev, facts.st_ino}};
  while (true) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr) break;
    const std::string_view name = entry->d_name;
    if (name.starts_with('.')) continue;
    const bool must_ask =
        entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
    if (must_ask
            ? fstatat(dirfd(folder.get()), entry->d_name, &facts, 0) == 0 &&
                  S_ISDIR(facts.st_mode)
            : entry->d_type == DT_DIR) {
      entries.folders.emplace_back(name);
    } else if (HasImageExtension(name)) {
      entries.images.Add(name);
    }
  }
  if (errno != 0) return FileError(path, "list", errno);
  return entries;
}

// A folder's samples run from `first` up to the next folder's `first`.
struct Folder {
  std::string path;  // Relative to the root.
  int64_t label;
  int64_t first;
};

struct Listing {
  // Adds the images below one class's folder. torchvision sorts the folders by
  // their whole paths, so "a/b" follows "a-b".
  absl::Status AddClass(const std::string& name, int64_t label,
                        Identity root_identity) {
    std::map<std::string, std::vector<Identity>> pending = {
        {name, {root_identity}}};
    while (!pending.empty()) {
      auto next = pending.extract(pending.begin());
      const std::string& path = next.key();
      std::vector<Identity>& above = next.mapped();
      ABSL_ASSIGN_OR_RETURN(const Entries entries, ListFolder(root + path));
      if (std::ranges::find(above, entries.identity) != above.end())
        return DataLoss(Printable(root + path),
                        ": a link leads back to a folder above it");
      above.push_back(entries.identity);
      for (const std::string& child : entries.folders)
        pending.emplace(absl::StrCat(path, "/", child), above);
      AddImages({path, label, names.size()}, entries.images);
    }
    return absl::OkStatus();
  }

  void AddImages(Folder folder, const NameList& images) {
    if (images.size() == 0) return;
    std::vector<int64_t> order(images.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&images](int64_t i) { return images[i]; });
    digest.Add(folder.path).Add(folder.label).Add(images.size());
    for (const int64_t i : order) {
      names.Add(images[i]);
      digest.Add(images[i]);
    }
    folders.push_back(std::move(folder));
  }

  std::string root;  // Ends with a slash.
  std::vector<Folder> folders;
  NameList names;
  Digest digest;
};

class ImageFolder final : public internal::PhotoDataset {
 public:
  ImageFolder(DatasetInfo info, Listing listing, const PhotoOptions& options)
      : PhotoDataset(std::move(info), options, listing.digest.value()),
        listing_(std::move(listing)) {}

  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    return ReadFile(Path(index));
  }
  void ReadLabel(int64_t index, std::byte* out) const override {
    std::memcpy(out, &FolderOf(index).label, sizeof(int64_t));
  }
  std::string SampleName(int64_t index) const override {
    return Printable(Path(index));
  }

 private:
  const Folder& FolderOf(int64_t index) const {
    return *--std::ranges::upper_bound(listing_.folders, index, {},
                                       &Folder::first);
  }
  std::string Path(int64_t index) const {
    return absl::StrCat(listing_.root, FolderOf(index).path, "/",
                        listing_.names[index]);
  }

  const Listing listing_;
};

}  // namespace

absl::StatusOr<DatasetPtr> OpenImageFolder(const std::string& path,
                                           const ImageFolderOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (path.find('\0') != std::string::npos)
    return InvalidArgument(Printable(path), ": a path cannot hold a zero byte");
  ABSL_ASSIGN_OR_RETURN(Entries top, ListFolder(path));
  if (top.folders.empty()) {
    return absl::NotFoundError(absl::StrCat(
        Printable(path), ": found no subfolders, but each class needs one",
        top.images.size() > 0 ? "; ImageFiles takes a plain list of images"
                              : ""));
  }
  std::ranges::sort(top.folders);

  Listing listing = {
      internal::AbsolutePath(path.ends_with('/') ? path : path + "/")};
  for (int64_t label = 0; label < std::ssize(top.folders); ++label) {
    const int64_t before = listing.names.size();
    ABSL_RETURN_IF_ERROR(
        listing.AddClass(top.folders[label], label, top.identity));
    if (listing.names.size() == before && !options.allow_empty) {
      return absl::NotFoundError(absl::StrCat(
          Printable(listing.root + top.folders[label]),
          ": this class has no images; allow_empty=True accepts that"));
    }
  }

  DatasetInfo info = {.kind = "folder",
                      .size = listing.names.size(),
                      .classes = std::move(top.folders)};
  if (top.images.size() > 0)
    info.details.emplace_back("images left out for having no class",
                              absl::StrCat(top.images.size()));
  const Digest location = Digest().Add(listing.root);
  return ImageFolder::Finish(
      std::make_shared<ImageFolder>(std::move(info), std::move(listing),
                                    options.photos),
      location);
}

Reader ImageFolderReader() {
  return MakeReader<ImageFolderOptions, OpenImageFolder>(
      "folder", "Images in a subfolder for each class.");
}

}  // namespace headrace
