#ifndef HEADRACE_DATASETS_TRANSFORMS_NESTED_STEPS_H_
#define HEADRACE_DATASETS_TRANSFORMS_NESTED_STEPS_H_

#include <memory>
#include <vector>

#include "headrace/datasets/transforms/step.h"

namespace headrace::internal {

// Looks the call up in Steps(). An error starts with its name.
absl::StatusOr<std::shared_ptr<const Step>> MakeStep(const Call& call);

// A parameter that is a list of steps, from and to its value.
using HeldList = std::vector<std::shared_ptr<const Step>>;
absl::StatusOr<HeldList> ParseHeld(const Value& value);
Value PrintHeld(const HeldList& steps);

// The steps that hold steps.
std::vector<StepType> NestingSteps();

// The steps that make a model's inputs. One of them holds steps too.
std::vector<StepType> EmittingSteps();

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_NESTED_STEPS_H_
