#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/plain.h"
#include "headrace/datasets/transforms/steps/random_box.h"
#include "headrace/datasets/transforms/steps/warp_matrix.h"

namespace headrace::steps {
namespace {

constexpr double kFarthest = 1e9;

using Numbers = SmallList<double>;

absl::Status CheckPair(std::string_view name,
                       const std::optional<Numbers>& pair) {
  if (!pair || pair->size() == 2) return absl::OkStatus();
  return InvalidArgument(name, " must have 2 values, not ", pair->size());
}

std::optional<Xy> ToXy(const std::optional<Numbers>& pair) {
  return pair ? std::optional(Xy{pair->front(), pair->back()}) : std::nullopt;
}

void DeclareCentre(ParamList& list, std::optional<Numbers>& center) {
  list.Optional("center", center,
                "The point [x, y] that stays. None means the middle.")
      .Between(-kFarthest, kFarthest);
}

void DeclareExpand(ParamList& list, bool& expand) {
  list.Optional("expand", expand,
                "Make the result large enough for the whole image.");
}

absl::Status Run(Canvas& canvas, WarpPlan plan, const Sampling& sampling,
                 bool to_corner = false) {
  plan.interpolation = sampling.filter();
  plan.alpha = sampling.alpha;
  return sampling.fill ? canvas.Warp(plan, *sampling.fill, to_corner)
                       : canvas.Warp(plan, {0.0}, to_corner);
}

struct Rotate {
  static constexpr AsciiText kName = "rotate";
  static constexpr AsciiText kSummary = "Turns the image anticlockwise.";

  double angle = 0;
  Sampling sampling;
  bool expand = false;
  std::optional<Numbers> center;

  void Declare(ParamList& list) {
    list.Required("angle", angle, "In degrees.").Between(-kFarthest, kFarthest);
    sampling.Declare(list);
    DeclareExpand(list, expand);
    DeclareCentre(list, center);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(CheckPair("center", center));
    return sampling.Check();
  }

  absl::Status Apply(Canvas& canvas) const {
    return Run(canvas,
               RotationPlan(canvas.height(), canvas.width(), angle, expand,
                            ToXy(center)),
               sampling, expand);
  }
};

struct Affine {
  static constexpr AsciiText kName = "affine";
  static constexpr AsciiText kSummary =
      "Shears, scales and turns the image about a centre, then moves it.";

  double angle = 0;
  Numbers translate = {0, 0};
  double scale = 1;
  Numbers shear = {0, 0};
  Sampling sampling;
  std::optional<Numbers> center;

  void Declare(ParamList& list) {
    list.Optional("angle", angle, "In degrees, clockwise.")
        .Between(-kFarthest, kFarthest);
    list.Optional("translate", translate, "Pixels [right, down].")
        .Between(-kFarthest, kFarthest);
    list.Optional("scale", scale, "The factor.").Between(1e-9, kFarthest);
    list.Optional("shear", shear, "Degrees along x, or [along x, along y].")
        .Between(-kFarthest, kFarthest);
    sampling.Declare(list);
    DeclareCentre(list, center);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(CheckPair("translate", translate));
    if (shear.size() != 1) ABSL_RETURN_IF_ERROR(CheckPair("shear", shear));
    ABSL_RETURN_IF_ERROR(CheckPair("center", center));
    return sampling.Check();
  }

  absl::Status Apply(Canvas& canvas) const {
    return Run(
        canvas,
        AffinePlan(canvas.height(), canvas.width(), angle,
                   {translate[0], translate[1]}, scale,
                   {shear[0], shear.size() == 2 ? shear[1] : 0}, ToXy(center)),
        sampling);
  }
};

using Corners = std::vector<Numbers>;

struct Perspective {
  static constexpr AsciiText kName = "perspective";
  static constexpr AsciiText kSummary =
      "Takes four points to four others, and keeps lines straight.";

  Corners startpoints, endpoints;
  Sampling sampling = {Interpolation::kBilinear};

  void Declare(ParamList& list) {
    list.Required("startpoints", startpoints,
                  "Four points [x, y] of the image.")
        .Between(-kFarthest, kFarthest);
    list.Required("endpoints", endpoints, "Their places in the result.")
        .Between(-kFarthest, kFarthest);
    sampling.Declare(list);
  }

  absl::StatusOr<WarpPlan> PlanFor(int64_t height, int64_t width) const {
    std::array<Xy, 4> from, to;
    if (startpoints.size() != 4 || endpoints.size() != 4)
      return InvalidArgument(
          "startpoints and endpoints must have 4 points each");
    for (size_t i = 0; i < 4; ++i) {
      ABSL_RETURN_IF_ERROR(CheckPair("each of startpoints", startpoints[i]));
      ABSL_RETURN_IF_ERROR(CheckPair("each of endpoints", endpoints[i]));
      from[i] = {startpoints[i][0], startpoints[i][1]};
      to[i] = {endpoints[i][0], endpoints[i][1]};
    }
    return PerspectivePlan(height, width, from, to);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(PlanFor(1, 1).status());
    return sampling.Check();
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_ASSIGN_OR_RETURN(const WarpPlan plan,
                          PlanFor(canvas.height(), canvas.width()));
    return Run(canvas, plan, sampling);
  }
};

struct Warp {
  static constexpr AsciiText kName = "warp";
  static constexpr AsciiText kSummary =
      "Pillow's Image.transform, affine or in perspective.";

  Numbers matrix;
  Sampling sampling;

  void Declare(ParamList& list) {
    list.Required("matrix", matrix,
                  "Pillow's 6 or 8 numbers, which map the result to the image.")
        .Between(-kFarthest, kFarthest);
    sampling.Declare(list);
  }

  absl::Status Check() const {
    if (matrix.size() == 6 || matrix.size() == 8) return sampling.Check();
    return InvalidArgument("matrix must have 6 or 8 values, not ",
                           matrix.size());
  }

  absl::Status Apply(Canvas& canvas) const {
    WarpPlan plan = {.is_perspective = matrix.size() == 8,
                     .height = canvas.height(),
                     .width = canvas.width()};
    std::ranges::copy(matrix, plan.matrix.begin());
    return Run(canvas, plan, sampling);
  }
};

constexpr AsciiText kDegreesHelp =
    "The range of the angle. One number x means [-x, x].";

absl::Status CheckSpread(std::string_view name, const Numbers& range) {
  return range.size() == 1 && range[0] >= 0 ? absl::OkStatus()
                                            : CheckRange(name, range);
}

double DrawSpread(const Numbers& range, RandomStream& random) {
  return random.Uniform(range.size() == 1 ? -range[0] : range[0],
                        range[range.size() == 1 ? 0 : 1]);
}

struct RandomRotation {
  static constexpr AsciiText kName = "random_rotation";
  static constexpr AsciiText kSummary = "Turns the image by a random angle.";

  Numbers degrees;
  Rotate rotate;

  void Declare(ParamList& list) {
    list.Required("degrees", degrees, kDegreesHelp)
        .Between(-kFarthest, kFarthest);
    rotate.sampling.Declare(list);
    DeclareExpand(list, rotate.expand);
    DeclareCentre(list, rotate.center);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(CheckSpread("degrees", degrees));
    return rotate.Check();
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    Rotate drawn = rotate;
    drawn.angle = DrawSpread(degrees, random);
    return canvas.Apply(drawn);
  }
};

struct RandomAffine {
  static constexpr AsciiText kName = "random_affine";
  static constexpr AsciiText kSummary = "Applies affine with random values.";

  Numbers degrees;
  std::optional<Numbers> translate, scale, shear;
  Affine affine;

  void Declare(ParamList& list) {
    list.Required("degrees", degrees, kDegreesHelp)
        .Between(-kFarthest, kFarthest);
    list.Optional("translate", translate,
                  "The greatest move, as shares of [width, height].")
        .Between(0, 1);
    list.Optional("scale", scale, "The range of the factor.")
        .Between(1e-9, kFarthest);
    list.Optional("shear", shear,
                  "The range of degrees along x, and perhaps then along y. One "
                  "number x means [-x, x].")
        .Between(-kFarthest, kFarthest);
    affine.sampling.Declare(list);
    DeclareCentre(list, affine.center);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(CheckSpread("degrees", degrees));
    ABSL_RETURN_IF_ERROR(CheckPair("translate", translate));
    if (scale) ABSL_RETURN_IF_ERROR(CheckRange("scale", *scale));
    if (shear && shear->size() != 4)
      ABSL_RETURN_IF_ERROR(CheckSpread("shear", *shear));
    return affine.Check();
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    Affine drawn = affine;
    drawn.angle = DrawSpread(degrees, random);
    for (int axis = 0; translate && axis < 2; ++axis) {
      const auto side =
          static_cast<double>(axis == 0 ? canvas.width() : canvas.height());
      drawn.translate[axis] =
          std::nearbyint(DrawSpread({(*translate)[axis] * side}, random));
    }
    if (scale) drawn.scale = DrawSpread(*scale, random);
    if (shear) drawn.shear[0] = DrawSpread(*shear, random);
    if (shear && shear->size() == 4)
      drawn.shear[1] = random.Uniform((*shear)[2], (*shear)[3]);
    return canvas.Apply(drawn);
  }
};

struct RandomPerspective {
  static constexpr AsciiText kName = "random_perspective";
  static constexpr AsciiText kSummary =
      "Draws the image's corners inwards, by chance.";

  double distortion_scale = 0.5;
  double p = 0.5;
  Sampling sampling = {Interpolation::kBilinear};

  void Declare(ParamList& list) {
    list.Optional("distortion_scale", distortion_scale,
                  "The greatest move, as a share of half a side.")
        .Between(0, 1);
    list.Optional("p", p, "The chance that it is applied.").Between(0, 1);
    sampling.Declare(list);
  }

  absl::Status Check() const { return sampling.Check(); }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (!random.Chance(p)) return absl::OkStatus();
    const std::array sides = {canvas.width(), canvas.height()};
    Perspective drawn = {.sampling = sampling};
    for (const auto& is_far : {std::array{false, false},
                               {true, false},
                               {true, true},
                               {false, true}}) {
      Numbers &start = drawn.startpoints.emplace_back(),
              &end = drawn.endpoints.emplace_back();
      for (int axis = 0; axis < 2; ++axis) {
        const int64_t half = sides[axis] / 2;
        const auto inwards = static_cast<double>(
            random.Below(static_cast<uint64_t>(distortion_scale *
                                               static_cast<double>(half)) +
                         1));
        start.push_back(is_far[axis] ? static_cast<double>(sides[axis] - 1)
                                     : 0);
        end.push_back(is_far[axis] ? start.back() - inwards : inwards);
      }
    }
    // In a tiny image the corners can meet, which is no fault of the sample.
    return drawn.PlanFor(1, 1).ok() ? canvas.Apply(drawn) : absl::OkStatus();
  }
};

}  // namespace

void Sampling::Declare(ParamList& list) {
  interpolation = filter();
  list.Optional("interpolation", interpolation,
                "nearest, bilinear or bicubic.");
  list.Optional(
      "fill", fill,
      "The value outside the image, or one per channel. None means 0.");
  DeclareAlpha(list, alpha);
}

absl::Status Sampling::Check() const {
  return WarpPlan{.height = 1, .width = 1, .interpolation = filter()}.Check(
      {.channels = 1, .height = 1, .width = 1});
}

absl::Status plain::Rotate(Canvas& canvas, double degrees,
                           const Sampling& sampling) {
  return canvas.Apply(steps::Rotate{degrees, sampling});
}

absl::Status plain::Translate(Canvas& canvas, std::array<double, 2> pixels,
                              const Sampling& sampling) {
  return canvas.Apply(
      Affine{.translate = {pixels[0], pixels[1]}, .sampling = sampling});
}

absl::Status plain::Shear(Canvas& canvas, std::array<double, 2> slopes,
                          const Sampling& sampling) {
  return canvas.Apply(
      Affine{.shear = {DegreesOfSlope(slopes[0]), DegreesOfSlope(slopes[1])},
             .sampling = sampling,
             .center = Numbers{0, 0}});
}

absl::Status plain::Warp(Canvas& canvas, const SmallList<double>& matrix,
                         const Sampling& sampling) {
  return canvas.Apply(steps::Warp{matrix, sampling});
}

std::vector<StepType> WarpSteps() {
  return {MakeStepType<Rotate>(),           MakeStepType<Affine>(),
          MakeStepType<Perspective>(),      MakeStepType<Warp>(),
          MakeStepType<RandomRotation>(),   MakeStepType<RandomAffine>(),
          MakeStepType<RandomPerspective>()};
}

}  // namespace headrace::steps
