#include <vector>

#include <algorithm>
#include <string_view>
#include "datasets/transforms/nested_steps.h"
#include "headrace/core/fork.h"
#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/transform.h"

namespace headrace {
namespace {

// Those of the first release. A program's own step may take any other name.
constexpr std::string_view kFirstSteps[] = {"adjust_brightness",
                                            "adjust_contrast",
                                            "adjust_hue",
                                            "adjust_saturation",
                                            "center_crop",
                                            "color_jitter",
                                            "crop",
                                            "cutmix",
                                            "erase",
                                            "flatten",
                                            "grayscale",
                                            "horizontal_flip",
                                            "mixup",
                                            "normalize",
                                            "pad",
                                            "random_crop",
                                            "random_erasing",
                                            "random_grayscale",
                                            "random_horizontal_flip",
                                            "random_resized_crop",
                                            "random_vertical_flip",
                                            "resize",
                                            "resized_crop",
                                            "to_dtype",
                                            "to_tensor",
                                            "vertical_flip"};

std::vector<StepType> BuiltInSteps(bool first) {
  std::vector<StepType> all;
  for (const auto& family : {
           internal::NestingSteps(),
           steps::BlurSteps(),
           steps::PolicySteps(),
           steps::StretchSteps(),
           steps::TimmPolicySteps(),
           steps::ToneSteps(),
           steps::WarpSteps(),
           steps::ColorSteps(),
           steps::EraseSteps(),
           steps::GeometrySteps(),
           steps::InputSteps(),
           steps::MixSteps(),
           steps::ObjectSteps(),
           steps::ResizeSteps(),
           steps::ValueSteps(),
       }) {
    for (const StepType& type : family) {
      if ((std::ranges::count(kFirstSteps, type.name) != 0) == first)
        all.push_back(type);
    }
  }
  return all;
}

}  // namespace

Registry<StepType>& Steps() {
  return internal::MakeOnce([] {
    return Registry<StepType>("step", BuiltInSteps(/*first=*/true),
                              BuiltInSteps(/*first=*/false));
  });
}

}  // namespace headrace
