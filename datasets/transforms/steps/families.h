// The built-in steps. Each family is defined in
// the file of its name in this folder.

#ifndef HEADRACE_DATASETS_TRANSFORMS_STEPS_FAMILIES_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEPS_FAMILIES_H_

#include <vector>

#include "headrace/datasets/transforms/step.h"

namespace headrace::steps {

std::vector<StepType> BlurSteps();
std::vector<StepType> ColorSteps();
std::vector<StepType> EraseSteps();
std::vector<StepType> FitSteps();
std::vector<StepType> GeometrySteps();  // Pad, crop and flip.
std::vector<StepType> InputSteps();     // Upright, and RGB.
std::vector<StepType> MixSteps();
std::vector<StepType> ObjectSteps();  // On boxes.
std::vector<StepType> PolicySteps();
std::vector<StepType> ResizeSteps();
std::vector<StepType> StretchSteps();
std::vector<StepType> TimmPolicySteps();
std::vector<StepType> ToneSteps();
std::vector<StepType> ValueSteps();  // Scale, normalise, cast and flatten.
std::vector<StepType> WarpSteps();

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEPS_FAMILIES_H_
