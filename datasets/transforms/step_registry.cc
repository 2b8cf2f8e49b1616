#include <vector>

#include "headrace/core/fork.h"
#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/transform.h"

namespace headrace {
namespace {

std::vector<StepType> BuiltInSteps() {
  std::vector<StepType> all;
  for (const auto& family : {
           steps::ColorSteps(),
           steps::EraseSteps(),
           steps::GeometrySteps(),
           steps::MixSteps(),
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
