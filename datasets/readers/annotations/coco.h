#ifndef HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_H_
#define HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_H_

#include <optional>
#include <string>

#include "headrace/datasets/reader.h"
#include "headrace/datasets/sources/photo_options.h"

namespace headrace {

struct CocoOptions {
  std::string annotation_file;
  bool masks = false;
  bool keypoints = false;
  std::optional<bool> swap_sides;
  PhotoOptions photos;

  void Declare(ParamList& list) {
    list.Required(
            "annotation_file", annotation_file,
            "The JSON file of instances, keypoints or captions. It may be "
            "gzipped.")
        .Path();
    list.Optional("masks", masks,
                  "Add the field 'masks', one for each object.");
    list.Optional("keypoints", keypoints,
                  "Add the fields 'keypoints' and 'visibility'.");
    list.Optional(
        "swap_sides", swap_sides,
        "Whether each flip swaps the keypoints that are named left and "
        "right. None does so if there are any.");
    photos.Declare(list);
  }
};

// Every image of the file, in order of id, with all its annotations in the
// file's order. A file of objects gives:
//
//   image       [3,H,W]
//   boxes       float32 [objects,4], as x1, y1, x2 and y2
//   labels      int64 [objects]: the category's id, which indexes `classes`
//   area        float32 [objects], as the file says: no step changes it
//   iscrowd     int64 [objects]
//   image_id    int64, or text if the file's ids are no integers
//   masks       uint8 [objects,H,W], with the pixels of pycocotools
//   keypoints   float32 [objects,points,2]
//   visibility  uint8 [objects,points]: 0 unlabelled, 1 hidden and 2 visible
//
// A file of captions gives image, captions and image_id. A photo is turned
// upright, or left as it is stored, if only that gives the size that the file
// states. An image of another size is an error of its sample.
absl::StatusOr<DatasetPtr> OpenCoco(const std::string& image_folder,
                                    const CocoOptions& options);

Reader CocoReader();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_ANNOTATIONS_COCO_H_
