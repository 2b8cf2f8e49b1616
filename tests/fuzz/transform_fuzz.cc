#include "absl/log/absl_check.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tests/fuzz/fuzz_target.h"

namespace headrace::fuzz {

// Python's literals and transform text. What is printed must parse to itself.
bool Run(std::string_view input) {
  const absl::StatusOr<Value> value = ParseValue(input);
  if (value.ok()) {
    const std::string printed = FormatValue(*value);
    const absl::StatusOr<Value> again = ParseValue(printed);
    ABSL_CHECK_OK(again.status()) << printed;
    ABSL_CHECK_EQ(FormatValue(*again), printed);
  }
  const bool is_assignment = ParseAssignment(input).ok();
  const absl::StatusOr<Transform> transform = Transform::Parse(input);
  if (transform.ok()) {
    const absl::StatusOr<Transform> again =
        Transform::Parse(transform->ToString());
    ABSL_CHECK_OK(again.status()) << transform->ToString();
    ABSL_CHECK_EQ(again->ToString(), transform->ToString());
  }
  return value.ok() || is_assignment || transform.ok();
}

std::vector<std::string> Seeds() {
  return {
      "{'a\\n': [1, -2.5e3, (None, True)], \"b\": 1+2j, c: inf}",
      "delimiter=;",
      "resize_keep_ratio(size=[9, 99], rule=pixels, multiple=4) | "
      "tiles(size=4, "
      "rule=fit_canvas, transforms=[to_tensor()], keys={'id': 'grid_id'})",
      "random_choice(transforms=[compose(transforms=[invert(), "
      "rotate(angle=9)]), "
      "timm_rand_augment(config='rand-m9-mstd0.5-inc1-t3a')], p=[1, 2])",
      "random_crop(size=32, padding=(1, 2), padding_mode=reflect) | "
      "random_horizontal_flip(p=0.5) | to_tensor()",
      "random_resized_crop(size=[8, 9], scale=(0.1, 1)) | "
      "to_dtype(dtype='float16', scale=true) | normalize(mean=[0.5], std=2)"};
}

}  // namespace headrace::fuzz
