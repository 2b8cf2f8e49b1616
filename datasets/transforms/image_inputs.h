// What the functions of preprocess.h and process.h share.

#ifndef HEADRACE_DATASETS_TRANSFORMS_IMAGE_INPUTS_H_
#define HEADRACE_DATASETS_TRANSFORMS_IMAGE_INPUTS_H_

#include <optional>
#include <vector>

#include "headrace/datasets/batch/runner.h"
#include "headrace/datasets/transforms/preprocess.h"

namespace headrace::internal {

absl::StatusOr<SamplePlan> PlanFor(const Transform& transform,
                                   const PreprocessOptions& options,
                                   std::optional<DType> dtype);

// Puts `input` in the runner's slot, and runs the plan on it.
absl::Status RunOn(const ImageInput& input, const SamplePlan& plan,
                   const PreprocessOptions& options, const SampleKey& key,
                   Runner& runner, const RunOptions& run = {});

// Numbers the errors, and returns them as one that has the first one's code.
absl::Status JoinErrors(std::vector<absl::Status>& statuses);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_IMAGE_INPUTS_H_
