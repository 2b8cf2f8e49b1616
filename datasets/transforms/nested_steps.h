#ifndef HEADRACE_DATASETS_TRANSFORMS_NESTED_STEPS_H_
#define HEADRACE_DATASETS_TRANSFORMS_NESTED_STEPS_H_

#include <memory>
#include <vector>

#include "headrace/datasets/transforms/step.h"

namespace headrace::internal {

// Looks the call up in Steps(). An error starts with its name.
absl::StatusOr<std::shared_ptr<const Step>> MakeStep(const Call& call);

// Adds the step's name to an error in its arguments. An error from a file
// already has all its context.
inline absl::Status FromStep(const Step& step, const absl::Status& status) {
  return absl::IsInvalidArgument(status) ? WithContext(status, step.name())
                                         : status;
}

// The steps that hold steps.
std::vector<StepType> NestingSteps();

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_NESTED_STEPS_H_
