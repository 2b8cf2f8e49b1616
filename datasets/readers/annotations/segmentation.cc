#include "headrace/datasets/readers/annotations/segmentation.h"

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/strip.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/photos/folder_walk.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using PathsByKey = std::map<std::string, std::string>;

// Of the images below `folder`, but not those whose canonical paths are
// `taken`.
absl::StatusOr<PathsByKey> ListByKey(const std::string& folder,
                                     std::string_view suffix,
                                     const SegmentationOptions& options,
                                     std::set<std::string>& taken) {
  const std::string root = internal::AsFolder(folder),
                    canonical = CanonicalPath(root);
  internal::Extensions extensions = options.extensions;
  if (!extensions && HasImageExtension(suffix))
    extensions.emplace(1, std::string(suffix));
  ABSL_ASSIGN_OR_RETURN(const auto lister,
                        internal::FolderLister::Create({root}, extensions,
                                                       options.photos.remote));
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                        lister.ListImages(root));
  PathsByKey paths;
  for (const std::string& name : names) {
    std::string_view key =
        HasImageExtension(suffix) ? name : internal::StemOf(name);
    if (!absl::ConsumeSuffix(&key, suffix) ||
        !taken.insert(canonical + name).second)
      continue;
    if (const auto [first, added] = paths.emplace(key, root + name); !added) {
      return DataLoss(
          Printable(first->second), " and ", Printable(root + name),
          " have the same stem; a suffix such as '.png' chooses one");
    }
  }
  if (!paths.empty()) return paths;
  return absl::NotFoundError(absl::StrCat(
      Printable(root), ": it holds no images",
      suffix.empty() ? "" : " whose stems end with " + Quoted(suffix),
      names.empty() || !suffix.empty()
          ? ""
          : " besides the masks; set mask_suffix"));
}

absl::Status RequirePartners(const PathsByKey& paths,
                             const PathsByKey& partners,
                             std::string_view partner) {
  std::vector<std::string_view> alone;
  for (const auto& [key, path] : paths) {
    if (!partners.contains(key)) alone.push_back(path);
  }
  if (alone.empty()) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat(
      Printable(alone[0]), ": it has no ", partner,
      alone.size() > 1 ? absl::StrCat(", nor have ", alone.size() - 1, " more")
                       : "",
      ". A pair has one path below its folder, but for image_suffix, "
      "mask_suffix and the extension; skip_unpaired=True leaves the others "
      "out"));
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenSegmentation(
    const std::string& image_folder, const SegmentationOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  std::set<std::string> taken;
  ABSL_ASSIGN_OR_RETURN(
      const PathsByKey masks,
      ListByKey(options.mask_folder, options.mask_suffix, options, taken));
  ABSL_ASSIGN_OR_RETURN(
      const PathsByKey images,
      ListByKey(image_folder, options.image_suffix, options, taken));
  std::vector<std::string> image_paths, mask_paths;
  for (const auto& [key, path] : images) {
    const auto mask = masks.find(key);
    if (mask == masks.end()) continue;
    image_paths.push_back(path);
    mask_paths.push_back(mask->second);
  }
  if (!options.skip_unpaired || image_paths.empty()) {
    ABSL_RETURN_IF_ERROR(RequirePartners(images, masks, "mask"));
    ABSL_RETURN_IF_ERROR(RequirePartners(masks, images, "image"));
  }

  DatasetInfo info = {.kind = "segmentation",
                      .dtype = options.photos.dtype,
                      .classes = options.classes};
  if (const size_t alone =
          images.size() + masks.size() - 2 * image_paths.size())
    info.details.emplace_back("unpaired files", absl::StrCat(alone));
  for (const auto* paths : {&image_paths, &mask_paths}) {
    for (const std::string& path : *paths) {
      if (!options.extensions && info.state_advice.empty())
        info.state_advice =
            internal::AdviceOnListing(path.substr(path.rfind('/') + 1));
    }
  }
  ABSL_ASSIGN_OR_RETURN(const FileListPtr image_files,
                        FilesAt(image_paths, options.photos));
  ABSL_ASSIGN_OR_RETURN(const FileListPtr mask_files,
                        FilesAt(mask_paths, options.photos));
  ABSL_ASSIGN_OR_RETURN(FieldSourcePtr image,
                        ImageSource(image_files, options.photos));
  ABSL_ASSIGN_OR_RETURN(
      FieldSourcePtr mask,
      MaskSource(mask_files, options.masks, options.photos.image.max_pixels));
  return MakeFieldDataset(
      {{"image", std::move(image)}, {"mask", std::move(mask)}},
      std::move(info));
}

Reader SegmentationReader() {
  return MakeReader<SegmentationOptions, OpenSegmentation>(
      "segmentation", "A folder of images, each with a mask of the same name.");
}

}  // namespace headrace
