#include "headrace/datasets/transforms/presets/processors.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace headrace::presets {
namespace {

constexpr std::string_view kShared = R"({
  "do_resize": true, "size": {"height": 224, "width": 224}, "default_to_square": true, "resample": 3,
  "do_rescale": true, "rescale_factor": 0.00392156862745098,
  "do_normalize": true, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5]})";

constexpr std::string_view kLikeClip = R"({
  "size": {"shortest_edge": 224}, "default_to_square": false, "do_convert_rgb": true,
  "do_center_crop": true, "crop_size": 224,
  "image_mean": [0.48145466, 0.4578275, 0.40821073],
  "image_std": [0.26862954, 0.26130258, 0.27577711]})";

// As of transformers 5.27.
constexpr Processor kProcessors[] = {
    {"ViT",
     "vit clipseg dinat ijepa mgp-str swiftformer swin swinv2 trocr vit_mae "
     "vit_msn",
     R"({"resample": 2})"},
    {"DeiT", "deit",
     R"({"size": 256, "do_center_crop": true, "crop_size": 224})"},
    {"Beit", "beit data2vec-vision", R"({"crop_size": 224})"},
    {"ConvNext", "convnext convnextv2 cvt regnet resnet",
     R"({"size": {"shortest_edge": 384}, "default_to_square": false, "crop_pct": 0.875})"},
    {"Bit", "bit dinov2 focalnet hiera pixio", kLikeClip},
    {"CLIP",
     "clip aimv2 aimv2_vision_model altclip git groupvit metaclip_2 mlcd xclip",
     kLikeClip},
    {"Siglip", "siglip paligemma",
     R"({"default_to_square": false, "do_convert_rgb": true})"},
    {"Segformer", "segformer upernet", R"({"size": 512, "resample": 2,
       "image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]})"},
    {"Detr", "detr table-transformer", R"({
       "size": {"shortest_edge": 800, "longest_edge": 1333}, "max_size": 1333,
       "default_to_square": false, "resample": 2,
       "image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]})"},
};

}  // namespace

Config Processor::Defaults() const {
  Config defaults = Config::Parse(own_defaults).value();
  defaults.AddDefaults(Config::Parse(kShared).value());
  return defaults;
}

absl::StatusOr<const Processor*> FindProcessor(std::string_view class_name,
                                               const std::string& model_type) {
  std::string_view stem = class_name;
  for (const std::string_view ending :
       {"Fast", "Pil", "ImageProcessor", "FeatureExtractor"})
    stem = absl::StripSuffix(stem, ending);
  for (const Processor& processor : kProcessors) {
    const std::vector<std::string_view> types =
        absl::StrSplit(processor.model_types, ' ');
    if (class_name.empty() ? std::ranges::count(types, model_type) != 0
                           : stem == processor.name)
      return &processor;
  }
  const std::string known = absl::StrJoin(
      kProcessors, ", ",
      [](std::string* out, const Processor& each) { *out += each.name; });
  if (class_name.empty()) {
    return InvalidArgument(
        "it has no image_processor_type, and the model_type ",
        Quoted(model_type),
        " of config.json has none of the known processors: ", known);
  }
  return InvalidArgument("the class ", Quoted(class_name),
                         " is not one of the known processors: ", known);
}

}  // namespace headrace::presets
