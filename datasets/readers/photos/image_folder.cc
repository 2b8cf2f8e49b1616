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

#include <optional>
#include <string>
#include <vector>
#include "absl/strings/match.h"
#include "headrace/core/digest.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/readers/photos/name_list.h"
#include "headrace/datasets/readers/photos/passed_over.h"
#include "headrace/datasets/readers/photos/photo_dataset.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using internal::NameList;

// Identifies a folder, by whatever path it is reached.
using Identity = std::pair<dev_t, ino_t>;

struct Entries {
  Identity identity;
  std::vector<std::string> folders;
  NameList images, others;
};

// Each starts with a dot. Nothing means those of images.
using Extensions = std::optional<std::vector<std::string>>;

bool IsSample(std::string_view name, const Extensions& extensions) {
  if (!extensions) return HasImageExtension(name);
  return std::ranges::any_of(*extensions, [name](const std::string& extension) {
    return absl::EndsWithIgnoreCase(name, extension);
  });
}

absl::StatusOr<Entries> ListFolder(const std::string& path,
                                   const Extensions& extensions) {
  ABSL_RETURN_IF_ERROR(internal::InterruptScope::Check());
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
    if (IsLitter(name)) continue;
    const bool must_ask =
        entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
    if (must_ask
            ? fstatat(dirfd(folder.get()), entry->d_name, &facts, 0) == 0 &&
                  S_ISDIR(facts.st_mode)
            : entry->d_type == DT_DIR) {
      entries.folders.emplace_back(name);
    } else {
      (IsSample(name, extensions) ? entries.images : entries.others).Add(name);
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
      ABSL_ASSIGN_OR_RETURN(const Entries entries,
                            ListFolder(root + path, extensions));
      if (std::ranges::find(above, entries.identity) != above.end())
        return DataLoss(Printable(root + path),
                        ": a link leads back to a folder above it");
      above.push_back(entries.identity);
      for (const std::string& child : entries.folders)
        pending.emplace(absl::StrCat(path, "/", child), above);
      AddImages({path, label, names.size()}, entries.images);
      for (int64_t i = 0; i < entries.others.size(); ++i)
        passed_over.AddOther(absl::StrCat(path, "/", entries.others[i]));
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
  Extensions extensions;
  internal::PassedOver passed_over;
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
    return ReadFile(SampleOrigin(index));
  }
  void ReadLabel(int64_t index, std::byte* out) const override {
    std::memcpy(out, &FolderOf(index).label, sizeof(int64_t));
  }
  std::string SampleOrigin(int64_t index) const override {
    return absl::StrCat(listing_.root, FolderOf(index).path, "/",
                        listing_.names[index]);
  }

 private:
  const Folder& FolderOf(int64_t index) const {
    return *--std::ranges::upper_bound(listing_.folders, index, {},
                                       &Folder::first);
  }

  const Listing listing_;
};

absl::StatusOr<Extensions> WithDots(Extensions extensions) {
  if (!extensions) return extensions;
  if (extensions->empty()) return InvalidArgument("extensions is empty");
  for (std::string& extension : *extensions) {
    if (!extension.empty() && extension[0] != '.') extension.insert(0, 1, '.');
  }
  return extensions;
}

absl::StatusOr<std::map<std::string, int64_t>> LabelsByName(
    const std::vector<std::string>& classes) {
  std::map<std::string, int64_t> labels;
  for (const std::string& name : classes) {
    if (!labels.emplace(name, labels.size()).second)
      return InvalidArgument("classes: ", Quoted(name), " is listed twice");
  }
  return labels;
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenImageFolder(const std::string& path,
                                           const ImageFolderOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (path.find('\0') != std::string::npos)
    return InvalidArgument(Printable(path), ": a path cannot hold a zero byte");
  ABSL_ASSIGN_OR_RETURN(const Extensions extensions,
                        WithDots(options.extensions));
  ABSL_ASSIGN_OR_RETURN(Entries top, ListFolder(ExpandHome(path), extensions));
  if (top.folders.empty()) {
    return absl::NotFoundError(absl::StrCat(
        Printable(path), ": found no subfolders, but each class needs one",
        top.images.size() > 0 ? "; ImageFiles takes a plain list of images"
                              : ""));
  }
  std::ranges::sort(top.folders);

  DatasetInfo info = {.kind = "folder",
                      .classes = options.classes.value_or(top.folders)};
  ABSL_ASSIGN_OR_RETURN(const auto labels, LabelsByName(info.classes));
  Listing listing = {AbsolutePath(path.ends_with('/') ? path : path + "/"),
                     extensions};
  for (const std::string& name : top.folders) {
    const auto label = labels.find(name);
    if (label == labels.end())
      return InvalidArgument(Printable(listing.root + name),
                             ": this folder is not one of classes");
    const int64_t before = listing.names.size();
    ABSL_RETURN_IF_ERROR(listing.AddClass(name, label->second, top.identity));
    if (listing.names.size() == before && !options.allow_empty) {
      return absl::NotFoundError(
          absl::StrCat(Printable(listing.root + name),
                       ": this class has no images; allow_empty=True accepts "
                       "that, and extensions chooses which files are images"));
    }
  }
  info.size = listing.names.size();

  for (int64_t i = 0; i < top.images.size(); ++i)
    listing.passed_over.AddLoose(std::string(top.images[i]));
  const std::string canonical = CanonicalPath(listing.root);
  listing.passed_over.Report(canonical, extensions.has_value(), info);
  ImageFolder::Location location = {Digest().Add(canonical),
                                    Digest().Add(listing.root)};
  // Another choice of samples or labels has its own cache, and does not replace
  // this.
  for (const auto& chosen : {options.classes, extensions}) {
    if (!chosen) continue;
    for (const std::string& name : *chosen) location.canonical.Add(name);
    location.as_spelt = location.canonical;
  }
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
