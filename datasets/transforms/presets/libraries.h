// The steps that each library makes of its config. Errors name the key.

#ifndef HEADRACE_DATASETS_TRANSFORMS_PRESETS_LIBRARIES_H_
#define HEADRACE_DATASETS_TRANSFORMS_PRESETS_LIBRARIES_H_

#include <string>
#include <vector>

#include "headrace/datasets/transforms/presets/config.h"
#include "headrace/kernels/resize/interpolation.h"

namespace headrace::presets {

// What decides the bits beside a config, as in PretrainedOptions.
struct Backend {
  Arithmetic arithmetic = Arithmetic::kTorch;
  bool drops_alpha = false;
  TorchVariant variant;
};

// `model_type` is that of config.json, or empty. It tells the class if the
// config does not.
absl::StatusOr<std::vector<Call>> TransformersSteps(
    Config config, const std::string& model_type, const Backend& backend,
    const Config& overrides = {});

// From `pretrained_cfg`, for evaluation.
absl::StatusOr<std::vector<Call>> TimmSteps(Config config,
                                            Arithmetic arithmetic,
                                            bool use_test_size);

template <class T>
Value ValueOf(const T& field) {
  return ParamTraits<T>::ToValue(field);
}

}  // namespace headrace::presets

#endif  // HEADRACE_DATASETS_TRANSFORMS_PRESETS_LIBRARIES_H_
