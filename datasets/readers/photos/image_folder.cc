
#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <numeric>
#include <string_view>
#include <utility>

#include <optional>
#include <string>
#include <vector>
#include "headrace/core/digest.h"
#include "headrace/datasets/readers/photos/class_labels.h"
#include "headrace/datasets/readers/photos/folder_walk.h"
#include "headrace/datasets/readers/photos/passed_over.h"
#include "headrace/datasets/readers/photos/photo_dataset.h"
#include "headrace/datasets/readers/photos/photos.h"
#include "headrace/datasets/readers/photos/sibling_classes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/name_list.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using internal::Extensions;
using internal::FolderEntries;
using internal::NameList;

// A folder's samples run from `first` up to the next folder's `first`.
struct Folder {
  std::string path;  // Relative to the root.
  int64_t label;
  int64_t first;
};

struct Listing {
  // Adds the images below one class's folder, or with no name below the root.
  absl::Status AddClass(const std::string& name, int64_t label,
                        std::vector<internal::FolderIdentity> above) {
    return internal::WalkFolders(
        root, name, extensions, std::move(above),
        [&](const std::string& path, const FolderEntries& entries) {
          AddImages({path, label, names.size()}, entries.images);
          for (int64_t i = 0; i < entries.others.size(); ++i)
            passed_over.AddOther(internal::Below(path, entries.others[i]));
        });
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
      if (!extensions && state_advice.empty())
        state_advice = internal::AdviceOnListing(images[i]);
    }
    folders.push_back(std::move(folder));
  }

  std::string root;  // Ends with a slash.
  Extensions extensions;
  internal::PassedOver passed_over{root, extensions.has_value()};
  std::string state_advice;
  std::vector<Folder> folders;
  NameList names;
  Digest digest;

  const Folder& FolderOf(int64_t index) const {
    return *--std::ranges::upper_bound(folders, index, {}, &Folder::first);
  }
  std::string PathOf(int64_t index) const {
    return root + internal::Below(FolderOf(index).path, names[index]);
  }
};

class ImageFolder final : public internal::PhotoDataset {
 public:
  ImageFolder(DatasetInfo info, Listing listing,
              const ImageFolderOptions& options, internal::ImageOpener opener)
      : PhotoDataset(std::move(info), options.labelled, options.photos,
                     std::move(opener), listing.digest.value()),
        listing_(std::move(listing)) {}

  absl::StatusOr<Tensor> Fetch(int64_t index) const override {
    return ReadFile(SampleOrigin(index));
  }
  void ReadLabel(int64_t index, std::byte* out) const override {
    if (info().fields.empty())
      std::memcpy(out, &listing_.FolderOf(index).label, sizeof(int64_t));
  }
  std::string SampleOrigin(int64_t index) const override {
    return listing_.PathOf(index);
  }

 private:
  const Listing listing_;
};

absl::Status ListClasses(const std::string& path,
                         const ImageFolderOptions& options, Listing& listing,
                         DatasetInfo& info) {
  ABSL_ASSIGN_OR_RETURN(
      FolderEntries top,
      internal::ListFolder(ExpandHome(path), listing.extensions));
  if (top.folders.empty()) {
    return absl::NotFoundError(absl::StrCat(
        Printable(path), ": found no subfolders, but each class needs one",
        top.images.size() > 0
            ? "; labelled=False takes images without classes, "
              "and ImageFiles a plain list of them"
            : ""));
  }
  std::ranges::sort(top.folders);
  if (!options.classes)
    ABSL_RETURN_IF_ERROR(
        internal::CheckSiblingClasses(listing.root, top.folders));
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
    return absl::NotFoundError(Printable(path) + ": it holds no images");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenImageFolder(const std::string& path,
                                           const ImageFolderOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (path.find('\0') != std::string::npos)
    return InvalidArgument(Printable(path), ": a path cannot hold a zero byte");
  ABSL_ASSIGN_OR_RETURN(const Extensions extensions,
                        internal::WithDots(options.extensions));
  DatasetInfo info = {.kind = "folder"};
  Listing listing = {internal::AsFolder(path), extensions};
  ABSL_RETURN_IF_ERROR((options.labelled ? ListClasses : ListUnlabelled)(
      path, options, listing, info));
  info.size = listing.names.size();
  info.state_advice = listing.state_advice;

  const std::string canonical = CanonicalPath(listing.root);
  listing.passed_over.Report(info);
  ImageFolder::Location location = {Digest().Add(canonical),
                                    Digest().Add(listing.root)};
  // Another choice of samples or labels has its own cache, and does not replace
  // this.
  for (const auto& chosen : {options.classes, extensions}) {
    if (!chosen) continue;
    for (const std::string& name : *chosen) location.canonical.Add(name);
    location.as_spelt = location.canonical;
  }
  if (!options.labelled)
    location.as_spelt = location.canonical.Add("unlabelled");
  ABSL_ASSIGN_OR_RETURN(
      internal::ImageOpener opener,
      internal::ImageOpener::Create(
          options.photos, info.size,
          [&listing](int64_t i) { return ReadFile(listing.PathOf(i)); },
          location, listing.digest.value(),
          [&listing](int64_t i) { return Printable(listing.PathOf(i)); }));
  return std::make_shared<ImageFolder>(std::move(info), std::move(listing),
                                       options, std::move(opener));
}

Reader ImageFolderReader() {
  return MakeReader<ImageFolderOptions, OpenImageFolder>(
      "folder", "Images in a subfolder for each class.");
}

}  // namespace headrace
