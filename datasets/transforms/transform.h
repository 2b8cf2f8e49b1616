#ifndef HEADRACE_DATASETS_TRANSFORMS_TRANSFORM_H_
#define HEADRACE_DATASETS_TRANSFORMS_TRANSFORM_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "headrace/core/registry.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/batch/sample_plan.h"
#include "headrace/datasets/transforms/canvas/step_list.h"
#include "headrace/datasets/transforms/step.h"

namespace headrace {

// The steps that transform text can name. Add your own before parsing.
Registry<StepType>& Steps();

// The default of a call's key. While no member has been set, each call draws
// afresh. Once one has, the others count as 0.
inline constexpr SampleKey kNoKey = {0x6e6f2073656564ff, INT64_MIN, INT64_MIN,
                                     INT64_MIN};

// Steps applied to a sample, from one line of text:
//
//   random_crop(size=32, padding=4) | random_horizontal_flip() | to_tensor()
//
// It is cheap to copy, and safe to use from many threads. By default it has no
// steps.
class Transform : public StepList {
 public:
  // An error names the step and the parameter.
  static absl::StatusOr<Transform> Parse(std::string_view text);

  // Takes one [H,W,C] or [H,W] image of any strides, with no dataset, and gives
  // [C,H,W]. The result has the dtype that the steps leave, unless `dtype` is
  // given. Unless `layout` is given, a shape that looks like [C,H,W] is an
  // error: a first axis of up to 4, and a last one of more. Random steps draw
  // the same for the same `key`, and afresh without one.
  absl::StatusOr<Tensor> Apply(
      const Tensor& image, const SampleKey& key = kNoKey,
      std::optional<DType> dtype = std::nullopt,
      std::optional<AxisOrder> layout = std::nullopt) const;

  // Returns the plain steps that a uint8 image of this [H,W,C] or [H,W] shape
  // gets under `key`. Applying that text gives the same bits.
  absl::StatusOr<std::string> Resolve(
      Dims shape, const SampleKey& key = {},
      std::optional<AxisOrder> layout = std::nullopt) const;
};

// Parses the text of each named view.
absl::StatusOr<std::vector<View>> ParseViews(const NamedTexts& texts);

namespace internal {

// Returns `key` with a value for each member that is as in kNoKey.
SampleKey CompleteKey(const Transform& transform, SampleKey key);

}  // namespace internal

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_TRANSFORM_H_
