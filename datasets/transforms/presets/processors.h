#ifndef HEADRACE_DATASETS_TRANSFORMS_PRESETS_PROCESSORS_H_
#define HEADRACE_DATASETS_TRANSFORMS_PRESETS_PROCESSORS_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "headrace/datasets/transforms/presets/config.h"

namespace headrace::presets {

// One of transformers' image processors.
struct Processor {
  std::string_view name;  // Without "ImageProcessor".
  std::string_view model_types;

  // The row that has what this one leaves empty, and further defaults.
  std::string_view like;
  // JSON. A null names a key that the class knows, or one that it passes over.
  std::string_view own_defaults;
  // The stages that make its steps, in order. !KEY refuses a key that is on.
  std::string_view own_stages;
  // Its outputs beside pixel_values, as NAME:FACT.
  std::string_view own_keys;

  Config Defaults() const;
  std::string_view Stages() const;
  std::string_view Keys() const;

  // Whether we have the bits of its PIL backend too.
  bool has_pil_backend() const;
};

absl::Span<const Processor> Processors();

// By any spelling of its class, or if that is empty, by the model's type.
absl::StatusOr<const Processor*> FindProcessor(std::string_view class_name,
                                               const std::string& model_type);

}  // namespace headrace::presets

#endif  // HEADRACE_DATASETS_TRANSFORMS_PRESETS_PROCESSORS_H_
