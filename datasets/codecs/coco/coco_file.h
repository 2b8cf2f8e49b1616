#ifndef HEADRACE_DATASETS_CODECS_COCO_COCO_FILE_H_
#define HEADRACE_DATASETS_CODECS_COCO_COCO_FILE_H_

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "headrace/datasets/codecs/coco/outline.h"
#include "headrace/datasets/storage/stream.h"

namespace headrace::coco {

struct Wanted {
  bool outlines = false;
  bool keypoints = false;
  bool missing_boxes = false;  // Work these out, which slows the reading.
};

// What a COCO annotation file says, in its own order. Deques never hold two
// copies while they grow.
struct CocoFile {
  struct Image {
    int64_t id = 0;
    std::string file_name, url;     // LVIS gives only the URL.
    int64_t height = 0, width = 0;  // 0 if the file does not say.

    bool operator==(const Image&) const = default;
  };

  struct Object {
    int64_t image_id = 0;
    int64_t category = 0;
    std::array<float, 4> box = {};  // x, y, width and height.
    float area = 0;
    bool is_crowd = false;
  };

  struct Caption {
    int64_t image_id = 0;
    std::string text;
  };

  std::vector<Image> images;
  std::deque<Object> objects;
  std::deque<Caption> captions;

  // One for each object, if they were wanted. Keypoints are x, y and
  // visibility, and an object may have none.
  std::deque<Outline> outlines;
  std::deque<std::vector<float>> keypoints;

  struct Category {
    std::string name;
    std::vector<std::string> keypoints;
  };

  std::map<int64_t, Category> categories;

  // Empty unless some image's id is no integer. All ids, sorted as text, are
  // then here, and the `id` and `image_id` above are positions in this list.
  std::vector<std::string> text_ids;

  // Whether an object has no box of its own, so that the file must be read
  // again with Wanted::missing_boxes.
  bool lacks_boxes = false;
};

// `json` is UTF-8. An error names the file and the item. It does not check that
// ids agree.
absl::StatusOr<CocoFile> ReadCocoFile(ByteStream& json, Wanted wanted);

}  // namespace headrace::coco

#endif  // HEADRACE_DATASETS_CODECS_COCO_COCO_FILE_H_
