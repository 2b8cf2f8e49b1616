#ifndef HEADRACE_DATASETS_READERS_ANNOTATIONS_SEGMENTATION_H_
#define HEADRACE_DATASETS_READERS_ANNOTATIONS_SEGMENTATION_H_

#include <optional>
#include <string>
#include <vector>

#include "headrace/datasets/reader.h"
#include "headrace/datasets/sources/mask_options.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace {

struct SegmentationOptions {
  std::string mask_folder;
  MaskOptions masks;
  std::string image_suffix;
  std::string mask_suffix;
  bool skip_unpaired = false;
  std::vector<std::string> classes;
  PhotoOptions photos;
  std::optional<std::vector<std::string>> extensions;

  void Declare(ParamList& list) {
    list.Required("mask_folder", mask_folder, "Where the masks are.").Path();
    masks.Declare(list);
    list.Optional("image_suffix", image_suffix,
                  "Take only the images whose stems end so, and pair them "
                  "without it: '_leftImg8bit'.");
    list.Optional("mask_suffix", mask_suffix,
                  "The same for masks: '_gtFine_labelIds'.");
    list.Optional("skip_unpaired", skip_unpaired,
                  "Leave out an image without a mask, and a mask without an "
                  "image.");
    list.Optional("classes", classes, "The name of each id.");
    photos.Declare(list);
    list.Optional("extensions", extensions,
                  "The endings of the images and masks to take, in any letter "
                  "case. None means the usual ones of images.")
        .KeywordOnly();
  }
};

// The fields "image" and "mask", from the files at any depth below the two
// folders, which may be one. A pair has the same path below its folder, but for
// the extension and the suffix. Samples are in order of that path.
absl::StatusOr<DatasetPtr> OpenSegmentation(const std::string& image_folder,
                                            const SegmentationOptions& options);

Reader SegmentationReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_ANNOTATIONS_SEGMENTATION_H_
