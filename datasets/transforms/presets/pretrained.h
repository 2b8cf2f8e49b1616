#ifndef HEADRACE_DATASETS_TRANSFORMS_PRESETS_PRETRAINED_H_
#define HEADRACE_DATASETS_TRANSFORMS_PRESETS_PRETRAINED_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/datasets/transforms/transform.h"
#include "headrace/kernels/resize/interpolation.h"

namespace headrace {

struct PretrainedOptions {
  std::optional<Arithmetic> arithmetic;
  // What a timm model gets if `arithmetic` is not given: that of the Pillow in
  // use.
  Arithmetic pillow = Arithmetic::kPillow12;
  bool use_test_size = false;
  // Whether the transformers in use is older than 5.21, and so drops the alpha
  // of an image that later ones lay over white.
  bool drops_alpha = false;
  TorchVariant torch;  // That of the PyTorch in use.
  std::optional<std::string> overrides;

  void Declare(ParamList& list) {
    list.Optional("arithmetic", arithmetic,
                  "For transformers, torch means its default backend, and a "
                  "Pillow its PIL one. None "
                  "means torch, or for timm pillow12.");
    list.Optional("use_test_size", use_test_size,
                  "Take a timm model's test_input_size and test_crop_pct, if "
                  "it has them.");
    list.Optional("overrides", overrides,
                  "A JSON object whose keys take the place of a transformers "
                  "config's own, such as max_pixels or size.");
  }
};

// The preprocessing of the model in `folder`, from the configs of transformers
// or timm, with their bits. A class that is not known, or a key that would
// change the pixels and is not implemented, is an error that names it.
absl::StatusOr<Transform> TransformFromPretrained(
    const std::string& folder, const PretrainedOptions& options = {});

// The same, from the JSON of a transformers image processor.
absl::StatusOr<Transform> TransformFromConfig(
    std::string_view json, const PretrainedOptions& options = {});

// The image processors of transformers that are known, without
// "ImageProcessor".
std::vector<std::string_view> KnownProcessors();

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_PRESETS_PRETRAINED_H_
