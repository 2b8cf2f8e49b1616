// The ways in which timm and transformers choose the size of a resize.

#ifndef HEADRACE_DATASETS_TRANSFORMS_STEPS_FIT_RULES_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEPS_FIT_RULES_H_

#include <array>

#include "headrace/core/params.h"
#include "headrace/core/status.h"

namespace headrace::steps {

// Each rule keeps the order of its library's floating-point operations, which
// decides a side that falls near a boundary.
enum class FitRule {
  kCover,
  kContain,
  kContainFloor,
  kWithin,
  kStretch,
  kLeastChange,
  kShortest,
  kShortestRound,
  kEdges,
  kEdgesYolos,
  kEdgesHalfUp,
  kLongestHalfUp,
  kLongestRound,
  kLongestEven,
  kWholeTiles,
  kPixels,
  kPixelsGlm,
  kPixelsPaddle,
  kPixelsOvis,
  kPixelsGlmImage,
  kFillPixels,
  kMostPatches,
  kShrinkPatches
};

constexpr auto EnumNames(FitRule) {
  using enum FitRule;
  return std::to_array<EnumName<FitRule>>(
      {{kCover, "cover"},
       {kContain, "contain"},
       {kContainFloor, "contain_floor"},
       {kWithin, "within"},
       {kStretch, "stretch"},
       {kLeastChange, "least_change"},
       {kShortest, "shortest"},
       {kShortestRound, "shortest_round"},
       {kEdges, "edges"},
       {kEdgesYolos, "edges_yolos"},
       {kEdgesHalfUp, "edges_half_up"},
       {kLongestHalfUp, "longest_half_up"},
       {kLongestRound, "longest_round"},
       {kLongestEven, "longest_even"},
       {kWholeTiles, "whole_tiles"},
       {kPixels, "pixels"},
       {kPixelsGlm, "pixels_glm"},
       {kPixelsPaddle, "pixels_paddle"},
       {kPixelsOvis, "pixels_ovis"},
       {kPixelsGlmImage, "pixels_glm_image"},
       {kFillPixels, "fill_pixels"},
       {kMostPatches, "most_patches"},
       {kShrinkPatches, "shrink_patches"}});
}

// A height and a width.
using Sides = std::array<double, 2>;

// The two numbers of `size` mean what docs/serving.md says for each rule.
struct Fit {
  FitRule rule;
  double first, second;
  double multiple;
  double frames;
};

// The result is yet to be rounded down. It fails if the library refuses an
// image of this shape.
absl::StatusOr<Sides> SidesFor(const Fit& fit, double h, double w);

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEPS_FIT_RULES_H_
