#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "headrace/datasets/transforms/presets/libraries.h"

namespace headrace::presets {

absl::StatusOr<std::vector<Call>> TimmSteps(Config config,
                                            Arithmetic arithmetic,
                                            bool use_test_size) {
  using Sizes = std::vector<int64_t>;
  using Numbers = std::vector<double>;
  Sizes size = config.Take<Sizes>("input_size").value_or(Sizes{3, 224, 224});
  double share = config.Take<double>("crop_pct").value_or(0.875);
  if (use_test_size) {
    size = config.Take<Sizes>("test_input_size").value_or(size);
    share = config.Take<double>("test_crop_pct").value_or(share);
  }
  const Numbers mean = config.Take<Numbers>("mean").value_or(
                    Numbers{0.485, 0.456, 0.406}),
                std = config.Take<Numbers>("std").value_or(
                    Numbers{0.229, 0.224, 0.225});
  const auto filter = config.Take<Interpolation>("interpolation")
                          .value_or(Interpolation::kBicubic);
  const std::string mode =
      config.Take<std::string>("crop_mode").value_or("center");
  ABSL_RETURN_IF_ERROR(config.status());
  if (size.size() != 3 || size[0] != 3)
    return InvalidArgument("input_size: expected [3, height, width], found ",
                           FormatShape(size));
  if (!(share >= 1e-3))
    return InvalidArgument("crop_pct: expected a positive number");

  const auto scaled = [share](int64_t side) {
    return static_cast<int64_t>(
        std::clamp(static_cast<double>(side) / share, 0.0, 1e9));
  };
  Call resize = {"resize",
                 {{"size", Value::List{scaled(size[1]), scaled(size[2])}}}};
  Call crop = {"center_crop", {{"size", Value::List{size[1], size[2]}}}};
  if (mode == "border") {
    resize = {"resize_keep_ratio", {resize.args[0], {"rule", "contain"}}};
    Value::List fill;
    for (const double value : mean)
      fill.emplace_back(std::nearbyint(255 * value));
    crop.args.emplace_back("fill", std::move(fill));
  } else if (mode == "center" && scaled(size[1]) == scaled(size[2])) {
    resize.args[0].second = scaled(size[1]);
  } else if (mode == "center") {
    resize = {"resize_keep_ratio", {resize.args[0], {"rule", "cover"}}};
  } else if (mode != "squash") {
    return InvalidArgument("crop_mode: ", Quoted(mode),
                           " is not one of center, squash, border");
  }
  resize.args.emplace_back("interpolation", ValueOf(filter));
  resize.args.emplace_back("arithmetic", ValueOf(arithmetic));
  return std::vector<Call>{
      {"to_rgb"},
      resize,
      crop,
      {"to_tensor"},
      {"normalize", {{"mean", ValueOf(mean)}, {"std", ValueOf(std)}}}};
}

}  // namespace headrace::presets
