#include <vector>

#include "absl/base/no_destructor.h"
#include "headrace/datasets/transforms/geometry_steps.h"
#include "headrace/datasets/transforms/photo_steps.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/datasets/transforms/value_steps.h"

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
  static absl::NoDestructor<Registry<StepType>> registry("step",
                                                         BuiltInSteps());
  return *registry;
}

}  // namespace headrace
