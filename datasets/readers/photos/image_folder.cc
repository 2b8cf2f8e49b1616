
#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "headrace/core/digest.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/photos/class_labels.h"
#include "headrace/datasets/readers/photos/folder_walk.h"
#include "headrace/datasets/readers/photos/passed_over.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/readers/photos/sibling_classes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/name_list.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {
namespace {

using internal::FolderEntries;

// The image files below one folder, in little more memory than their own names
// take.
struct Listing final : FileList {
  // A folder's files run from `first` up to the next folder's `first`.
  struct Folder {
    std::string path;  // Relative to the root.
    int64_t label;
    int64_t first;
  };

  Listing(const std::string& path, const internal::FolderLister& folders)
      : root(internal::AsFolder(path)),
        lister(folders),
        passed_over(root, folders) {}

  // Adds the images below one class's folder, or with no name below the root.
  absl::Status AddClass(const std::string& name, int64_t label,
                        std::vector<internal::FolderIdentity> above) {
    return lister.Walk(
        root, name, std::move(above),
        [&](const std::string& path, const FolderEntries& entries) {
          AddImages({path, label, names.size()}, entries.images);
          for (int64_t i = 0; i < entries.others.size(); ++i)
            passed_over.AddOther(internal::Below(path, entries.others[i]));
        });
  }

  void AddImages(Folder folder, const internal::NameList& images) {
    if (images.size() == 0) return;
    std::vector<int64_t> order(images.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&images](int64_t i) { return images[i]; });
    digest.Add(folder.path).Add(folder.label).Add(images.size());
    for (const int64_t i : order) {
      names.Add(images[i]);
      digest.Add(images[i]);
      if (!lister.extensions() && state_advice.empty())
        state_advice = internal::AdviceOnListing(images[i]);
    }
    folders.push_back(std::move(folder));
  }

  const Folder& FolderOf(int64_t index) const {
    return *--std::ranges::upper_bound(folders, index, {}, &Folder::first);
  }

  int64_t size() const override { return names.size(); }
  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    return ReadFile(Origin(index));
  }
  std::string Origin(int64_t index) const override {
    return root + internal::Below(FolderOf(index).path, names[index]);
  }
  uint64_t Fingerprint() const override { return digest.value(); }
  uint64_t Place() const override { return place; }

  const std::string root;  // It ends with a slash.
  const internal::FolderLister lister;
  internal::PassedOver passed_over;
  std::string state_advice;
  std::vector<Folder> folders;
  internal::NameList names;
  Digest digest;
  uint64_t place = 0;
};

// Another choice of samples or labels has its own cache, and does not replace
// this one.
uint64_t PlaceOf(const Listing& listing, const ImageFolderOptions& options) {
  Digest place =
      Digest().Add(CanonicalPath(listing.root)).Add(options.labelled ? 1 : 0);
  for (const auto& chosen : {options.classes, listing.lister.extensions()}) {
    for (const std::string& name : chosen.value_or(std::vector<std::string>()))
      place.Add(name);
  }
  return place.value();
}

// A bucket's files are read as any list of URLs is, and so through its cache.
absl::StatusOr<FileListPtr> FilesOf(const FileListPtr& listing, bool is_remote,
                                    const PhotoOptions& options) {
  if (!is_remote) return listing;
  std::vector<std::string> urls(listing->size());
  for (int64_t i = 0; i < listing->size(); ++i) urls[i] = listing->Origin(i);
  return FilesAt(urls, options);
}

absl::Status ListClasses(const std::string& path,
                         const ImageFolderOptions& options, Listing& listing,
                         DatasetInfo& info) {
  ABSL_ASSIGN_OR_RETURN(FolderEntries top,
                        listing.lister.List(ExpandHome(path)));
  if (top.folders.empty()) {
    return absl::NotFoundError(
        absl::StrCat(Printable(Redacted(path)),
                     ": found no subfolders, but each class needs one",
                     top.images.size() > 0
                         ? "; labelled=False takes images without classes, "
                           "and ImageFiles a plain list of them"
                         : ""));
  }
  std::ranges::sort(top.folders);
  if (!options.classes)
    ABSL_RETURN_IF_ERROR(internal::CheckSiblingClasses(
        listing.root, top.folders, listing.lister));
  info.classes = options.classes && !options.classes->empty() ? *options.classes
                                                              : top.folders;
  ABSL_ASSIGN_OR_RETURN(const auto labels,
                        internal::LabelsByName(info.classes));
  const std::string* empty = nullptr;
  for (const std::string& name : top.folders) {
    const auto label = labels.find(name);
    if (label == labels.end())
      return InvalidArgument(Printable(listing.root + name),
                             ": this folder is not one of classes");
    const int64_t before = listing.names.size();
    ABSL_RETURN_IF_ERROR(listing.AddClass(name, label->second, {top.identity}));
    if (listing.names.size() == before && empty == nullptr) empty = &name;
  }
  ABSL_RETURN_IF_ERROR(listing.passed_over.Check(listing.names));
  if (empty != nullptr && !options.allow_empty) {
    return absl::NotFoundError(
        absl::StrCat(Printable(listing.root + *empty),
                     ": this class has no images; allow_empty=True accepts "
                     "that, and extensions chooses which files are images"));
  }
  for (int64_t i = 0; i < top.images.size(); ++i)
    listing.passed_over.AddLoose(std::string(top.images[i]));
  return absl::OkStatus();
}

absl::Status ListUnlabelled(const std::string& path,
                            const ImageFolderOptions& options, Listing& listing,
                            DatasetInfo& /*info*/) {
  if (options.classes && !options.classes->empty())
    return InvalidArgument("classes needs labelled=True");
  ABSL_RETURN_IF_ERROR(listing.AddClass("", 0, {}));
  ABSL_RETURN_IF_ERROR(listing.passed_over.Check(listing.names));
  if (listing.names.size() == 0 && !options.allow_empty)
    return absl::NotFoundError(Printable(Redacted(path)) +
                               ": it holds no images");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenImageFolder(const std::string& path,
                                           const ImageFolderOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (path.find('\0') != std::string::npos)
    return InvalidArgument(Printable(Redacted(path)),
                           ": a path cannot hold a zero byte");
  ABSL_ASSIGN_OR_RETURN(const auto lister,
                        internal::FolderLister::Create(
                            {path}, options.extensions, options.photos.remote));
  DatasetInfo info = {.kind = "folder"};
  const auto listing = std::make_shared<Listing>(path, lister);
  ABSL_RETURN_IF_ERROR((options.labelled ? ListClasses : ListUnlabelled)(
      path, options, *listing, info));
  listing->place = PlaceOf(*listing, options);
  listing->passed_over.Report(info);
  info.state_advice = listing->state_advice;
  ABSL_ASSIGN_OR_RETURN(FileListPtr files,
                        FilesOf(listing, IsUrl(path), options.photos));
  const auto label_of = [listing](int64_t index) {
    return listing->FolderOf(index).label;
  };
  return MakeImageDataset(
      std::move(files),
      options.labelled ? IntegerSource(listing->size(), label_of) : nullptr,
      options.photos, std::move(info),
      {.fingerprint = [listing](const Dataset&) {
        return listing->Fingerprint();
      }});
}

Reader ImageFolderReader() {
  return MakeReader<ImageFolderOptions, OpenImageFolder>(
      "folder", "Images in a subfolder for each class.");
}

}  // namespace headrace
