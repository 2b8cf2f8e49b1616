#include <algorithm>
#include <string_view>
#include <vector>

#include "datasets/transforms/nested_steps.h"
#include "headrace/core/fork.h"
#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/transform.h"

namespace headrace {
namespace {

std::vector<StepType> BuiltInSteps() {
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
           steps::FitSteps(),
           steps::GeometrySteps(),
           internal::EmittingSteps(),
           steps::InputSteps(),
           steps::MixSteps(),
           steps::ObjectSteps(),
           steps::ResizeSteps(),
           steps::ValueSteps(),
       }) {
    all.insert(all.end(), family.begin(), family.end());
  }
  return all;
}

}  // namespace

Registry<StepType>& Steps() {
  return internal::MakeOnce(
      [] { return Registry<StepType>("step", BuiltInSteps()); });
}

}  // namespace headrace
