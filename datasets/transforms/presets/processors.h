#ifndef HEADRACE_DATASETS_TRANSFORMS_PRESETS_PROCESSORS_H_
#define HEADRACE_DATASETS_TRANSFORMS_PRESETS_PROCESSORS_H_

#include <string>
#include <string_view>

#include "headrace/datasets/transforms/presets/config.h"

namespace headrace::presets {

// The defaults of one of transformers' image processors.
struct Processor {
  std::string_view name;  // Without "ImageProcessor".
  std::string_view model_types;
  std::string_view own_defaults;  // JSON.

  // With those that all classes share.
  Config Defaults() const;
};

// By any spelling of its class, or if that is empty, by the model's type.
absl::StatusOr<const Processor*> FindProcessor(std::string_view class_name,
                                               const std::string& model_type);

}  // namespace headrace::presets

#endif  // HEADRACE_DATASETS_TRANSFORMS_PRESETS_PROCESSORS_H_
