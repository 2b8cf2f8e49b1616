#ifndef HEADRACE_DATASETS_TRANSFORMS_VALUE_STEPS_H_
#define HEADRACE_DATASETS_TRANSFORMS_VALUE_STEPS_H_

#include <vector>

#include "headrace/datasets/transforms/step.h"

namespace headrace::steps {

// to_tensor, to_dtype, normalize and flatten.
std::vector<StepType> ValueSteps();

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_VALUE_STEPS_H_
