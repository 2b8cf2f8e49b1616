// The steps that resize, recolour, erase and mix, with torchvision's
// parameters.

#ifndef HEADRACE_DATASETS_TRANSFORMS_PHOTO_STEPS_H_
#define HEADRACE_DATASETS_TRANSFORMS_PHOTO_STEPS_H_

#include <vector>

#include "headrace/datasets/transforms/step.h"

namespace headrace::steps {

std::vector<StepType> ColorSteps();
std::vector<StepType> EraseSteps();
std::vector<StepType> MixSteps();
std::vector<StepType> ResizeSteps();

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_PHOTO_STEPS_H_
