// transformers has two backends, which differ in more than their resize: in how
// a crop rounds, and in the order of rescaling and normalising.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/transforms/presets/libraries.h"
#include "headrace/datasets/transforms/presets/processors.h"
#include "headrace/datasets/transforms/presets/translation.h"

namespace headrace::presets {

namespace {

// These sound like pixels, but are about annotations or the caller's arrays.
constexpr std::string_view kNotAboutPixels[] = {
    "do_convert_annotations", "do_reduce_labels", "input_data_format",
    "use_fast"};

constexpr std::string_view kSignsOfPixels[] = {
    "do_",   "use_",        "size",   "crop",  "pad",      "resample",
    "scale", "mean",        "std",    "ratio", "multiple", "channel",
    "color", "data_format", "pixels", "patch", "tile",     "grid"};

// The double that is spelt as `value` is, and so rounds to it.
double ByShortestDigits(float value) {
  char text[32];
  double result = 0;
  std::from_chars(text, std::to_chars(text, text + sizeof text, value).ptr,
                  result);
  return result;
}

void Rescale(Translation& t) {
  if (!t.IsOn("do_rescale")) return;
  const auto factor = t.Need<double>("rescale_factor");
  t.has_floats = true;
  // For bytes to_tensor has the same bits, and fuses.
  if (!t.is_torch() && factor == 1.0 / 255) return t.Add("to_tensor");
  t.Add("rescale", {{"factor", factor}, {"in_float64", !t.is_torch()}});
}

// Normalising by three values broadcasts a grey image. Repeating it earlier
// gives the same bits, and tells of other channels before a resize.
void AddNormalize(Translation& t, const std::vector<double>& mean,
                  const std::vector<double>& std) {
  if (std::max(mean.size(), std.size()) == 3 &&
      !std::exchange(t.converts, true)) {
    // PyTorch adds the floats of one channel in another order than of three.
    const bool waits = t.has_floats && t.is_torch();
    t.calls.insert(waits ? t.calls.end() : t.calls.begin(),
                   {"grayscale_to_rgb"});
    if (t.first_held && !waits) ++*t.first_held;
  }
  t.Add("normalize", {{"mean", ValueOf(mean)}, {"std", ValueOf(std)}});
  t.has_floats = true;
}

std::vector<double> Numbers(Translation& t, const char* key) {
  return t.Need<std::vector<double>>(key);
}

void Normalize(Translation& t) {
  if (t.IsOn("do_normalize"))
    AddNormalize(t, Numbers(t, "image_mean"), Numbers(t, "image_std"));
}

// These families hand their bytes to torchvision's normalize, which raises.
void NormalizeFloats(Translation& t) {
  if (t.is_torch() && !t.has_floats && t.IsOn("do_normalize"))
    t.Fail("do_normalize needs do_rescale in this family");
  Normalize(t);
}

// The default backend folds the rescaling into the mean and the deviation.
void RescaleAndNormalize(Translation& t) {
  if (!t.is_torch() || !t.IsOn("do_rescale") || !t.IsOn("do_normalize"))
    return Rescale(t), Normalize(t);
  const auto inverse = static_cast<float>(1 / t.Need<double>("rescale_factor"));
  std::vector<double> mean = Numbers(t, "image_mean"),
                      std = Numbers(t, "image_std");
  for (auto* values : {&mean, &std}) {
    for (double& value : *values)
      value = ByShortestDigits(static_cast<float>(value) * inverse);
  }
  AddNormalize(t, mean, std);
}

void ValuesOfEfficientNet(Translation& t) {
  if (t.IsOn("rescale_offset")) {
    Rescale(t);
    if (t.IsOn("do_rescale")) AddNormalize(t, {1}, {1});
    Normalize(t);
  } else {
    RescaleAndNormalize(t);
  }
  if (t.IsOn("include_top")) AddNormalize(t, {0}, Numbers(t, "image_std"));
}

void CropByShare(Translation& t) {
  if (!t.IsOn("do_center_crop")) return;
  const Value::List size = t.Sides("size"), crop = t.Sides("crop_size");
  Value::List shares;
  for (const int axis : {0, 1})
    shares.emplace_back(static_cast<double>(*size[axis].get<int64_t>()) /
                        static_cast<double>(*crop[axis].get<int64_t>()));
  t.Add("center_crop_share", {{"share", shares}});
}

Call PadToSquare(Translation& t) {
  std::vector<double> fill = Numbers(t, "image_mean");
  for (double& value : fill) value = std::trunc(value * 255);
  return {"pad_to_square", {{"fill", ValueOf(fill)}}};
}

void SquareInGroup(Translation& t) {
  Value::List steps = {PadToSquare(t)};
  steps.insert(steps.end(),
               t.calls.begin() + static_cast<int64_t>(*t.first_held),
               t.calls.end());
  t.last.args.emplace_back("in_group", std::move(steps));
}

void PadBatch(Translation& t) {
  if (t.IsOn("do_pad")) t.join = "pad";
}

void Pad(Translation& t) {
  PadBatch(t);
  if (t.IsOn("do_pad") && !t.SizeOf("pad_size").empty())
    t.last.args.emplace_back("pad_to", t.Sides("pad_size"));
}

void PadMirrored(Translation& t) {
  if (t.IsOn("do_pad"))
    t.Add("pad_to_multiple",
          {{"multiple", t.Count("size_divisor")}, {"where", "mirrored"}});
}

// These have older names in `size`, and newer ones beside it, which win.
void TakePixelLimits(Translation& t) {
  Translation::Size size = t.SizeOf("size");
  for (const auto& [key, edge] : {std::pair("min_pixels", "shortest_edge"),
                                  {"max_pixels", "longest_edge"}}) {
    if (const std::optional<int64_t> pixels = t.Get<int64_t>(key)) {
      size[edge] = *pixels;
      size.erase(key);
    }
  }
  t.config.Put("size", Value::Dict(size.begin(), size.end()));
}

Translation::Stages AllStages() {
  using T = Translation;
  Translation::Stages stages = {
      {"rescale", Rescale},
      {"normalize", NormalizeFloats},
      {"values", RescaleAndNormalize},
      {"values_efficientnet", ValuesOfEfficientNet},
      {"bgr", [](T& t) { t.Add("rgb_to_bgr"); }},
      {"bgr_on_request",
       [](T& t) {
         if (t.IsOn("do_flip_channel_order")) t.Add("rgb_to_bgr");
       }},
      {"crop",
       [](T& t) {
         if (t.IsOn("do_center_crop")) t.AddCrop(t.Sides("crop_size"));
       }},
      {"crop_shortest",
       [](T& t) {
         if (t.IsOn("do_center_crop"))
           t.AddCrop(t.Members("crop_size", {"shortest_edge"}));
       }},
      {"crop_share", CropByShare},
      {"square",
       [](T& t) {
         if (t.IsOn("do_pad")) t.calls.push_back(PadToSquare(t));
       }},
      {"square_in_group", SquareInGroup},
      {"pad", Pad},
      {"pad_batch", PadBatch},
      {"always_pad", [](T& t) { t.config.Put("do_pad", true), Pad(t); }},
      {"pad_mirrored", PadMirrored},
      {"pad_both_ends",
       [](T& t) {
         if (t.IsOn("do_pad"))
           t.Add("pad_to_multiple", {{"multiple", t.Count("size_divisor")},
                                     {"where", "both_ends"}});
       }},
      {"pad_needs_divisor",
       [](T& t) {
         if (t.config.Peek("size_divisor").is_none())
           t.config.Put("do_pad", false);
       }},
      {"mask",
       [](T& t) {
         if (t.join == "pad") t.keys.emplace_back("pixel_mask", "pixel_mask");
       }},
      {"pixel_limits", TakePixelLimits},
      {"expand", [](T& t) { t.expansion = t.Count("patch_expand_factor"); }},
      {"no_antialias", [](T& t) { t.antialiases = false; }},
      {"bicubic", [](T& t) { t.config.Put("resample", 3); }},
      {"square_on_request",
       [](T& t) {
         if (t.IsOn("use_square_size"))
           t.config.Put("size", Value::List{224, 224});
       }},
      // RenameOldKeys() and Start() obey these.
      {"old_detr_keys", [](T&) {}},
      {"unconverted", [](T&) {}},
  };
  stages.merge(SizeStages());
  stages.merge(CutStages());
  return stages;
}

bool Has(const Processor& processor, std::string_view stage) {
  return absl::StrContains(processor.Stages(), stage);
}

void RenameOldKeys(const Processor& processor, Config& config) {
  const auto rename = [&config](const char* old, const char* now) {
    if (Value value = config.TakeValue(old);
        !value.is_none() && config.Peek(now).is_none())
      config.Put(now, std::move(value));
  };
  if (Has(processor, "old_detr_keys"))
    rename("pad_and_return_pixel_mask", "do_pad");
  if (Has(processor, "pad_mirrored")) rename("pad_size", "size_divisor");
}

void Start(Translation& t, const Processor& processor, bool drops_alpha) {
  t.converts = t.IsOn("do_convert_rgb") && !Has(processor, "unconverted");
  if (t.converts)
    t.Add("to_rgb", drops_alpha ? Args()
                                : Args{{"over_white", true},
                                       {"arithmetic", ValueOf(t.arithmetic)}});
  t.Add("exif_transpose",
        {{"reader", t.is_torch() ? "torchvision" : "pillow"}});
  for (const std::string_view key :
       absl::StrSplit(processor.Keys(), ' ', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(key, ':');
    t.keys.emplace_back(parts.first, parts.second);
  }
}

// A family that gives only its images, stacked, needs no last step.
void Finish(Translation& t) {
  if (t.last.name == "outputs" && t.keys.empty() && t.join == "stack") return;
  if (t.first_held) {
    const auto first = t.calls.begin() + static_cast<int64_t>(*t.first_held);
    t.last.args.emplace_back("transforms", Value::List(first, t.calls.end()));
    t.calls.erase(first, t.calls.end());
  }
  t.last.args.emplace_back("join", t.join);
  if (!t.keys.empty()) t.last.args.emplace_back("keys", t.keys);
  t.calls.push_back(std::move(t.last));
}

// transformers passes over a key that its class does not know. One that sounds
// like pixels is refused, since a later version may obey it. So is any
// override.
absl::Status CheckTheRest(const Translation& t, const Processor& processor,
                          const Config& overrides) {
  const Config defaults = processor.Defaults();
  for (const auto& [key, value] : t.config.left()) {
    const auto is_named = [&name = key](const auto& known) {
      return known.first.ends_with('*')
                 ? name.starts_with(absl::StripSuffix(known.first, "*"))
                 : name == known.first;
    };
    const bool is_read = std::ranges::count(t.read, key) != 0;
    if (is_read || std::ranges::count(kNotAboutPixels, key) != 0) continue;
    const bool is_known = std::ranges::any_of(defaults.left(), is_named);
    const bool is_limit = key == "min_pixels" || key == "max_pixels";
    if (overrides.left().contains(key) && (!is_known || is_limit))
      return InvalidArgument("the override ", Quoted(key), " is no option of ",
                             processor.name);
    const bool is_off = value.is_none() ||
                        (value.get<bool>() != nullptr && !*value.get<bool>());
    const bool is_usual =
        key == "data_format" && FormatValue(value) == "'channels_first'";
    const auto sounds_so = [&name = key](auto sign) {
      return absl::StrContains(name, sign);
    };
    if (!is_known && !is_off && !is_usual && !key.starts_with('_') &&
        std::ranges::any_of(kSignsOfPixels, sounds_so))
      return InvalidArgument(
          Quoted(key), " may change the pixels, and is not implemented for ",
          processor.name);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Call>> TransformersSteps(
    Config config, const std::string& model_type, const Backend& backend,
    const Config& overrides) {
  const std::string old_name =
      config.Take<std::string>("feature_extractor_type").value_or("");
  const std::string name =
      config.Take<std::string>("image_processor_type").value_or(old_name);
  ABSL_RETURN_IF_ERROR(config.status());
  ABSL_ASSIGN_OR_RETURN(const Processor* processor,
                        FindProcessor(name, model_type));
  // The folder's limits would win over a size that is meant to replace them.
  if (overrides.left().contains("size")) {
    config.TakeValue("min_pixels");
    config.TakeValue("max_pixels");
  }
  Translation t = {overrides, backend.arithmetic, backend.variant};
  if (!t.is_torch() && !processor->has_pil_backend())
    return InvalidArgument("only the default backend of ", processor->name,
                           " is implemented; leave out arithmetic");
  t.config.AddDefaults(std::move(config));
  RenameOldKeys(*processor, t.config);
  t.config.AddDefaults(processor->Defaults());

  Start(t, *processor, backend.drops_alpha);
  const Translation::Stages stages = AllStages();
  for (std::string_view stage : absl::StrSplit(processor->Stages(), ' ')) {
    if (stage.starts_with("resize") && !t.IsOn("do_resize")) continue;
    if (!absl::ConsumePrefix(&stage, "!")) {
      stages.at(stage)(t);
    } else if (t.IsOn(std::string(stage))) {
      t.Fail(Quoted(stage), " is not implemented for ", processor->name);
    }
  }
  Finish(t);
  ABSL_RETURN_IF_ERROR(t.config.status());
  ABSL_RETURN_IF_ERROR(CheckTheRest(t, *processor, overrides));
  return std::move(t.calls);
}

}  // namespace headrace::presets
