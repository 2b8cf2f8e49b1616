#ifndef HEADRACE_DATASETS_TRANSFORMS_PROCESS_H_
#define HEADRACE_DATASETS_TRANSFORMS_PROCESS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "headrace/datasets/batch/model_inputs.h"
#include "headrace/datasets/transforms/preprocess.h"

namespace headrace {

struct ProcessOptions {
  // How many of the inputs, in turn, belong together, such as the images of one
  // conversation. If it is empty they are grouped as the library groups a flat
  // list.
  std::vector<int64_t> groups;
  // Whether an input that fails is left out. If not, it fails the call.
  bool tolerate_failures = false;
  // Whether to read only the inputs' headers, and give no pixels or masks.
  bool only_shapes = false;
  // Unless its data is null, pixel_values is written at the start of this.
  absl::Span<std::byte> pixel_memory;
};

struct ModelInputs {
  // The first is pixel_values. There are none if every input has failed.
  std::vector<ModelInput> outputs;
  std::vector<absl::Status> statuses;  // One for each input.

  // Null if there is no such output.
  const ModelInput* Find(std::string_view name) const;
};

// All the tensors that a model's image processor gives, on all threads. Each
// pixel is written once, into its place. `options.dtype` casts pixel_values.
// A transform that does not end with `outputs`, `patches` or `tiles` gives
// just pixel_values.
absl::StatusOr<ModelInputs> Process(const Transform& transform,
                                    absl::Span<const ImageInput> inputs,
                                    const PreprocessOptions& options = {},
                                    const ProcessOptions& how = {});

// The outputs of Process() for one upright RGB image of this size, with their
// shapes and dtypes, and no pixels or masks.
absl::StatusOr<ModelInputs> ProcessShapes(const Transform& transform,
                                          int64_t height, int64_t width);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_PROCESS_H_
