// transformers has two backends, which differ in more than their resize: in how
// a crop rounds, and in the order of rescaling and normalising.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "headrace/datasets/transforms/presets/libraries.h"
#include "headrace/datasets/transforms/presets/processors.h"

namespace headrace::presets {
namespace {

// These sound like pixels, but are about annotations, batches or the caller's
// arrays.
constexpr std::string_view kNotAboutPixels[] = {
    "do_convert_annotations", "do_pad", "do_reduce_labels", "input_data_format",
    "pad_and_return_pixel_mask"};

constexpr std::string_view kSignsOfPixels[] = {
    "do_",  "use_", "size",  "crop",     "pad",     "resample", "scale",
    "mean", "std",  "ratio", "multiple", "channel", "color",    "data_format"};

// The double that is spelt as `value` is, and so rounds to it.
double ByShortestDigits(float value) {
  char text[32];
  double result = 0;
  std::from_chars(text, std::to_chars(text, text + sizeof text, value).ptr,
                  result);
  return result;
}

class Translation {
 public:
  Translation(Config config, std::string_view processor, Arithmetic arithmetic,
              bool drops_alpha)
      : config_(std::move(config)),
        processor_(processor),
        arithmetic_(arithmetic),
        drops_alpha_(drops_alpha) {}

  absl::StatusOr<std::vector<Call>> Make() && {
    const bool converts = config_.IsOn("do_convert_rgb");
    if (converts) AddConversion();
    calls_.push_back({"exif_transpose",
                      {{"reader", is_torch() ? "torchvision" : "pillow"}}});
    ABSL_RETURN_IF_ERROR(AddResize());
    const Value crop = config_.TakeValue("crop_size");
    // These two classes have no crop, whatever their config says.
    if (config_.IsOn("do_center_crop") && processor_ != "Segformer" &&
        processor_ != "Detr") {
      Config sides = SizeOf(crop, /*is_square=*/true);
      AddCrop({sides.Need<int64_t>("height"), sides.Need<int64_t>("width")});
      ABSL_RETURN_IF_ERROR(WithContext(sides.status(), "crop_size"));
    }
    // Normalising by three values broadcasts a grey image. Repeating it at the
    // start gives the same bits, and tells of other channels before a resize.
    if (AddValues() == 3 && !converts)
      calls_.insert(calls_.begin(), {"grayscale_to_rgb"});
    ABSL_RETURN_IF_ERROR(config_.status());
    ABSL_RETURN_IF_ERROR(CheckTheRest());
    return std::move(calls_);
  }

 private:
  bool is_torch() const { return arithmetic_ == Arithmetic::kTorch; }

  // From a number, a pair or an object.
  static Config SizeOf(const Value& size, bool is_square) {
    const auto* pair = size.get<Value::List>();
    if (pair != nullptr && pair->size() == 2)
      return *Config::Of(
          Value::Dict{{"height", (*pair)[0]}, {"width", (*pair)[1]}});
    return Config::Of(size).value_or(
        *Config::Of(is_square ? Value::Dict{{"height", size}, {"width", size}}
                              : Value::Dict{{"shortest_edge", size}}));
  }

  void AddConversion() {
    Args& args = calls_.emplace_back(Call{"to_rgb"}).args;
    if (!drops_alpha_)
      args = {{"over_white", true}, {"arithmetic", ValueOf(arithmetic_)}};
  }

  void AddCrop(Value::List size) {
    calls_.push_back({"center_crop",
                      {{"size", std::move(size)},
                       {"rounding", is_torch() ? "toward_zero" : "down"}}});
  }

  absl::Status AddResize() {
    const Value given = config_.TakeValue("size");
    Config size = SizeOf(given, config_.IsOn("default_to_square"));
    if (processor_ == "CLIP" && config_.IsOn("use_square_size"))
      size = SizeOf(224, /*is_square=*/true);
    if (processor_ == "Detr") {
      const Value longest = config_.TakeValue("max_size");
      if (!Config::Of(given) && given.get<Value::List>() == nullptr)
        size.AddDefaults(*Config::Of(Value::Dict{{"longest_edge", longest}}));
    }
    const std::optional<double> share = processor_ == "ConvNext"
                                            ? config_.Take<double>("crop_pct")
                                            : std::nullopt;
    auto filter = config_.Take<Interpolation>("resample")
                      .value_or(Interpolation::kBilinear);
    if (filter == Interpolation::kNearest)
      filter = Interpolation::kNearestExact;
    if (!config_.IsOn("do_resize")) return absl::OkStatus();

    const auto add = [&](Call call) {
      call.args.emplace_back("interpolation", ValueOf(filter));
      call.args.emplace_back("arithmetic", ValueOf(arithmetic_));
      calls_.push_back(std::move(call));
    };
    const auto pair = [&size](const char* first, const char* second) {
      return Value::List{size.Need<int64_t>(first), size.Need<int64_t>(second)};
    };
    const auto has = [&size](const char* key) {
      return size.left().contains(key) && !size.left().at(key).is_none();
    };
    if (processor_ == "ConvNext") {
      const auto side = size.Need<int64_t>("shortest_edge");
      constexpr int64_t kSquashedFrom = 384;
      if (side >= kSquashedFrom) {
        add({"resize", {{"size", Value::List{side, side}}}});
      } else {
        if (!(share >= 1e-3))
          return InvalidArgument("crop_pct: expected a positive number");
        add({"resize",
             {{"size", static_cast<int64_t>(
                           static_cast<double>(std::max<int64_t>(side, 0)) /
                           *share)}}});
        AddCrop({side, side});
      }
    } else if (has("longest_edge")) {
      add({"resize_keep_ratio",
           {{"size", pair("shortest_edge", "longest_edge")},
            {"rule", "edges"}}});
    } else if (has("shortest_edge")) {
      add({"resize", {{"size", size.Need<int64_t>("shortest_edge")}}});
    } else if (has("max_height")) {
      add({"resize_keep_ratio",
           {{"size", pair("max_height", "max_width")},
            {"rule", "contain_floor"}}});
    } else {
      add({"resize", {{"size", pair("height", "width")}}});
    }
    for (const auto& [key, value] : size.left()) {
      if (!value.is_none())
        return InvalidArgument("size: ", Quoted(key),
                               " is not implemented here");
    }
    return WithContext(size.status(), "size");
  }

  // Returns how many values the image is normalised by.
  size_t AddValues() {
    const bool rescales = config_.IsOn("do_rescale"),
               normalizes = config_.IsOn("do_normalize");
    const auto numbers = [&](const char* key, bool is_needed) {
      if (!is_needed) config_.TakeValue(key);
      return is_needed ? config_.Need<std::vector<double>>(key)
                       : std::vector<double>();
    };
    const std::vector<double> factors = numbers("rescale_factor", rescales);
    const double factor = factors.empty() ? 1 : factors[0];
    std::vector<double> mean = numbers("image_mean", normalizes),
                        std = numbers("image_std", normalizes);
    if (rescales && normalizes && is_torch()) {
      for (auto* values : {&mean, &std}) {
        for (double& value : *values)
          value = ByShortestDigits(static_cast<float>(value) *
                                   static_cast<float>(1 / factor));
      }
    } else if (rescales && !is_torch() && factor == 1.0 / 255) {
      calls_.push_back(
          {"to_tensor"});  // For bytes it has the same bits, and fuses.
    } else if (rescales) {
      calls_.push_back(
          {"rescale", {{"factor", factor}, {"in_float64", !is_torch()}}});
    }
    if (normalizes)
      calls_.push_back(
          {"normalize", {{"mean", ValueOf(mean)}, {"std", ValueOf(std)}}});
    return std::max(mean.size(), std.size());
  }

  // transformers passes over a key that its class does not know. One that
  // sounds like pixels is refused, since a later version may obey it.
  absl::Status CheckTheRest() const {
    for (const auto& [key, value] : config_.left()) {
      const bool is_off = value.is_none() ||
                          (value.get<bool>() != nullptr && !*value.get<bool>());
      const bool is_usual =
          key == "data_format" && FormatValue(value) == "'channels_first'";
      if (is_off || is_usual || std::ranges::count(kNotAboutPixels, key) != 0)
        continue;
      if (std::ranges::any_of(kSignsOfPixels, [&name = key](auto sign) {
            return absl::StrContains(name, sign);
          }))
        return InvalidArgument(
            Quoted(key), " may change the pixels, and is not implemented for ",
            processor_);
    }
    return absl::OkStatus();
  }

  Config config_;
  const std::string_view processor_;
  const Arithmetic arithmetic_;
  const bool drops_alpha_;
  std::vector<Call> calls_;
};

}  // namespace

absl::StatusOr<std::vector<Call>> TransformersSteps(
    Config config, const std::string& model_type, Arithmetic arithmetic,
    bool drops_alpha) {
  const std::string old_name =
      config.Take<std::string>("feature_extractor_type").value_or("");
  const std::string name =
      config.Take<std::string>("image_processor_type").value_or(old_name);
  ABSL_RETURN_IF_ERROR(config.status());
  ABSL_ASSIGN_OR_RETURN(const Processor* processor,
                        FindProcessor(name, model_type));
  config.AddDefaults(processor->Defaults());
  return Translation(std::move(config), processor->name, arithmetic,
                     drops_alpha)
      .Make();
}

}  // namespace headrace::presets
