#include "headrace/datasets/transforms/steps/fit_rules.h"

#include <algorithm>
#include <cmath>

namespace headrace::steps {

namespace {

constexpr double kThinnest = 200;

absl::Status CheckRatio(double h, double w, double most) {
  if (std::max(h, w) / std::min(h, w) <= most) return absl::OkStatus();
  return InvalidArgument("one side of the image is over ", most,
                         " times the other");
}

// `shorter` and `longer` go where the image has its own.
Sides Placed(double h, double w, double shorter, double longer) {
  return w < h ? Sides{longer, shorter} : Sides{shorter, longer};
}

Sides ByEdges(const Fit& fit, double h, double w) {
  const auto [shorter, longer] = std::minmax({h, w});
  const double exact = longer / shorter * fit.first > fit.second
                           ? fit.second * shorter / longer
                           : fit.first;
  const double side = std::nearbyint(exact);
  const bool stays = side == shorter && (fit.rule == FitRule::kEdges || h <= w);
  return Placed(h, w, side, stays ? longer : exact * longer / shorter);
}

Sides ByEdgesHalfUp(const Fit& fit, double h, double w) {
  const double longer = std::max(h, w) * (fit.first / std::min(h, w)),
               most = std::max(longer, fit.first),
               scale = most > fit.second ? fit.second / most : 1;
  const Sides sides =
      h < w ? Sides{fit.first, longer} : Sides{longer, fit.first};
  return {sides[0] * scale + 0.5, sides[1] * scale + 0.5};
}

// The shorter side that goes with a new longer one.
double Following(double h, double w, double longer) {
  return std::floor(w >= h ? longer / (w / h) : longer * (w / h));
}

Sides ByLongestEven(const Fit& fit, double h, double w) {
  constexpr double kMost = 4096;
  const double shorter = Following(h, w, fit.first);
  const auto [rows, columns] =
      Placed(h, w, std::max(shorter + std::fmod(shorter, 2), 1.0), fit.first);
  if (std::max(rows, columns) <= kMost) return {rows, columns};
  return Placed(rows, columns, std::max(Following(rows, columns, kMost), 1.0),
                kMost);
}

// The families differ in what they first do with a small or a thin image.
absl::StatusOr<Sides> ByPixels(const Fit& fit, double h, double w) {
  const double unit = fit.multiple;
  const bool is_small = std::min(h, w) < unit;
  if (fit.rule == FitRule::kPixelsGlm && is_small) {
    const double scale = unit / std::min(h, w);
    h = std::floor(h * scale), w = std::floor(w * scale);
  } else if (fit.rule == FitRule::kPixelsPaddle) {
    if (h < unit) w = std::nearbyint(w * unit / h), h = unit;
    if (w < unit) h = std::nearbyint(h * unit / w), w = unit;
  } else if (fit.rule == FitRule::kPixelsOvis) {
    const auto [shorter, longer] = std::minmax({h, w});
    const Sides sides =
        is_small ? Placed(h, w, unit, std::nearbyint(unit / shorter * longer))
                 : Placed(h, w, shorter, std::min(longer, kThinnest * shorter));
    h = sides[0], w = sides[1];
  }
  const bool takes_any = fit.rule == FitRule::kPixelsOvis;
  if (!takes_any) ABSL_RETURN_IF_ERROR(CheckRatio(h, w, kThinnest));
  const Sides nearest = {std::nearbyint(h / unit) * unit,
                         std::nearbyint(w / unit) * unit};
  const double pixels = fit.frames * nearest[0] * nearest[1];
  if (pixels > fit.second) {
    const double shrink = std::sqrt(fit.frames * h * w / fit.second),
                 least = takes_any ? 0 : unit;
    return Sides{std::max(std::floor(h / shrink / unit) * unit, least),
                 std::max(std::floor(w / shrink / unit) * unit, least)};
  }
  if (pixels >= fit.first) return nearest;
  const double growth = std::sqrt(fit.first / (fit.frames * h * w));
  return Sides{std::ceil(h * growth / unit) * unit,
               std::ceil(w * growth / unit) * unit};
}

absl::StatusOr<Sides> ByPixelsOfGlmImage(const Fit& fit, double h, double w) {
  const double unit = fit.multiple,
               least = std::nearbyint(std::sqrt(fit.first)),
               most = std::nearbyint(std::sqrt(fit.second));
  if (std::min(h, w) < unit)
    return InvalidArgument("a side of the image is under ", unit, " pixels");
  ABSL_RETURN_IF_ERROR(CheckRatio(h, w, 4));
  double scale = std::max(least / std::min(h, w), 1.0);
  if (std::max(h, w) * scale > most) scale = most / std::max(h, w);
  Sides sides = {h, w};
  for (double& side : sides)
    side = std::max(std::nearbyint(std::floor(side / 2) * scale / unit), 1.0) *
           unit;
  if (const double shrink = std::ranges::max(sides) / most; shrink > 1) {
    for (double& side : sides)
      side = std::max(std::floor(side / shrink / unit), 1.0) * unit;
  }
  return sides;
}

absl::StatusOr<Sides> FillingPixels(const Fit& fit, double h, double w) {
  const double unit = fit.multiple, scale = std::sqrt(fit.first / (h * w));
  Sides units = {std::floor(scale * h / unit), std::floor(scale * w / unit)};
  if (std::ranges::min(units) == 0 && std::ranges::max(units) > 0)
    units = Placed(h, w, 1,
                   std::min(std::floor(std::max(h, w) / std::min(h, w)),
                            std::floor(fit.first / (unit * unit))));
  if (units[0] * units[1] * unit * unit > fit.first)
    return InvalidArgument("the image does not fit ", fit.first, " pixels");
  return Sides{units[0] * unit, units[1] * unit};
}

// The library's bisection stops short of the best scale, so it is repeated here
// and not solved.
Sides WithMostPatches(const Fit& fit, double h, double w) {
  constexpr double kPrecision = 1e-5;
  const auto patches = [&](double side, double scale) {
    return std::max(std::ceil(side * scale / fit.multiple), 1.0);
  };
  double low = kPrecision / 10, high = 100;
  while (high - low >= kPrecision) {
    const double scale = (low + high) / 2;
    (patches(h, scale) * patches(w, scale) <= fit.first ? low : high) = scale;
  }
  return {patches(h, low) * fit.multiple, patches(w, low) * fit.multiple};
}

Sides ShrinkingPatches(const Fit& fit, double h, double w) {
  const auto patches = [&](double side) {
    return std::max(std::floor(side / fit.multiple), 1.0);
  };
  const double longest = fit.second * fit.multiple,
               scale = std::min(
                   {1.0, std::sqrt(fit.first / (patches(h) * patches(w))),
                    longest / h, longest / w});
  return {std::clamp(h * scale, 1.0, longest),
          std::clamp(w * scale, 1.0, longest)};
}

}  // namespace

absl::StatusOr<Sides> SidesFor(const Fit& fit, double h, double w) {
  const auto [rule, first, second, multiple, frames] = fit;
  const auto [shorter, longer] = std::minmax({h, w});
  const auto scaled = [&](double scale) { return Sides{h * scale, w * scale}; };
  const auto rounded = [](Sides sides, double least) {
    return Sides{std::max(std::nearbyint(sides[0]), least),
                 std::max(std::nearbyint(sides[1]), least)};
  };
  const auto [least_ratio, most_ratio] = std::minmax({h / first, w / second});
  switch (rule) {
    case FitRule::kCover:
      return rounded({h / least_ratio, w / least_ratio}, 1);
    case FitRule::kContain:
      return rounded({h / most_ratio, w / most_ratio}, 1);
    case FitRule::kContainFloor:
      return scaled(std::min(first / h, second / w));
    case FitRule::kWithin:
      return most_ratio > 1 ? Sides{h / most_ratio, w / most_ratio}
                            : Sides{h, w};
    case FitRule::kStretch:
      return Sides{first / h * h, second / w * w};
    case FitRule::kLeastChange:
      return scaled(std::abs(1 - second / w) < std::abs(1 - first / h)
                        ? second / w
                        : first / h);
    case FitRule::kShortest:
      return Placed(h, w, first, first * longer / shorter);
    case FitRule::kShortestRound:
      return rounded(scaled(first / shorter), 0);
    case FitRule::kEdges:
    case FitRule::kEdgesYolos:
      return ByEdges(fit, h, w);
    case FitRule::kEdgesHalfUp:
      return ByEdgesHalfUp(fit, h, w);
    case FitRule::kLongestHalfUp:
      return Sides{h * (first / longer) + 0.5, w * (first / longer) + 0.5};
    case FitRule::kLongestRound:
      return rounded(scaled(first / longer), second);
    case FitRule::kLongestEven:
      return ByLongestEven(fit, h, w);
    case FitRule::kWholeTiles: {
      const double side = std::ceil(longer / first) * first;
      return Placed(h, w, std::ceil(Following(h, w, side) / first) * first,
                    side);
    }
    case FitRule::kPixels:
    case FitRule::kPixelsGlm:
    case FitRule::kPixelsPaddle:
    case FitRule::kPixelsOvis:
      return ByPixels(fit, h, w);
    case FitRule::kPixelsGlmImage:
      return ByPixelsOfGlmImage(fit, h, w);
    case FitRule::kFillPixels:
      return FillingPixels(fit, h, w);
    case FitRule::kMostPatches:
      return WithMostPatches(fit, h, w);
    case FitRule::kShrinkPatches:
      return ShrinkingPatches(fit, h, w);
  }
  return Sides{h, w};
}

}  // namespace headrace::steps
