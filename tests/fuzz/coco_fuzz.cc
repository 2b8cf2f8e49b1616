#include <filesystem>

#include "headrace/datasets/batch/sample_fields.h"
#include "headrace/datasets/readers/annotations/coco.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"

namespace headrace::fuzz {

// An annotation file. No image is read, so none need exist.
bool Run(std::string_view input) {
  const std::string file = OnDisk(input);
  bool accepted = false;
  for (const int extras : {0, 1, 3}) {
    const absl::StatusOr<DatasetPtr> dataset =
        OpenCoco(std::filesystem::path(file).parent_path(),
                 {.annotation_file = file,
                  .masks = extras > 0,
                  .keypoints = extras > 1,
                  .swap_sides = extras > 1,
                  .photos = {.image = {.max_pixels = 1 << 14}}});
    if (!dataset.ok()) continue;
    accepted = true;
    for (size_t field = 1; field < (*dataset)->info().fields.size(); ++field) {
      const auto values = ReadAllOfField(**dataset, field);
      for (const FieldValue& value : values.value_or(std::vector<FieldValue>()))
        Touch(value.tensor);
    }
  }
  return accepted;
}

std::vector<std::string> Seeds() {
  const std::string start =
      R"({"images":[{"id":1,"file_name":"a","height":5,"width":4}],"annotations":[)";
  const std::string object =
      R"({"image_id":1,"category_id":2,"bbox":[0,1,2.5,3],"area":4,"iscrowd":0,)";
  return {
      start + object + R"("segmentation":[[0,0,3.5,-1,9,4],[1,1,2,2,1,3]]}]})",
      start + object +
          R"("segmentation":{"size":[5,4],"counts":[3,4,2,11]}}]})",
      start + object +
          R"("segmentation":{"size":[5,4],"counts":"3427"},)"
          R"("keypoints":[1,2,2,0,0,0]}],"categories":[)"
          R"({"id":2,"name":"b","keypoints":["left","right"]}]})",
      start +
          R"({"image_id":1,"caption":"caf\u00e9"}],"info":{"a":[null,true]}})"};
}

}  // namespace headrace::fuzz
