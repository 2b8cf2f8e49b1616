// Steps whose sizes follow from the image's own, as models want them.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/filter.h"
#include "headrace/datasets/transforms/steps/fit_rules.h"
#include "headrace/datasets/transforms/steps/geometry.h"

namespace headrace::steps {

namespace {

constexpr double kLongest = 1 << 24;

enum class Toward { kUp, kDown, kNearest };

constexpr auto EnumNames(Toward) {
  return std::to_array<EnumName<Toward>>({{Toward::kUp, "up"},
                                          {Toward::kDown, "down"},
                                          {Toward::kNearest, "nearest"}});
}

struct ResizeKeepRatio {
  static constexpr AsciiText kName = "resize_keep_ratio";
  static constexpr AsciiText kSummary =
      "Resizes towards a size and keeps the shape, as timm or transformers "
      "does.";

  SmallList<int64_t> size;
  FitRule rule = FitRule::kContain;
  Filter filter;
  std::optional<SmallList<int64_t>> multiple;
  std::optional<Toward> round;
  std::optional<int64_t> frames;

  void Declare(ParamList& list) {
    list.Required("size", size,
                  "[height, width], or the two limits of the rule.")
        .Between(1, 1e12);
    list.Optional("rule", rule,
                  "cover and contain round as timm does. The others are "
                  "transformers', and the page on serving lists them.");
    filter.Declare(list);
    list.Optional(
            "multiple", multiple,
            "The side of a patch, or for round [height, width]. None means 1.")
        .Between(1, kLongest)
        .KeywordOnly()
        .OmittedIfNone();
    list.Optional("round", round,
                  "How each side then goes to a multiple. None leaves that to "
                  "the rule.")
        .KeywordOnly()
        .OmittedIfNone();
    list.Optional("frames", frames,
                  "How often each pixel counts against limits of pixels. None "
                  "means 1.")
        .Between(1, 1024)
        .KeywordOnly()
        .OmittedIfNone();
    filter.DeclareVariant(list);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(filter.Check());
    if (multiple) ABSL_RETURN_IF_ERROR(CheckSize(*multiple));
    return CheckSize(size);
  }

  int64_t Whole(double side, double unit) const {
    if (round == Toward::kNearest) side = std::nearbyint(side / unit) * unit;
    side = std::floor(side);
    if (round == Toward::kUp) side = std::ceil(side / unit) * unit;
    if (round == Toward::kDown) side = std::floor(side / unit) * unit;
    return static_cast<int64_t>(std::clamp(side, 0.0, 2 * kLongest));
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const auto real = [](int64_t number) {
      return static_cast<double>(std::max<int64_t>(number, 1));
    };
    const Sides unit = {real(multiple ? multiple->front() : 1),
                        real(multiple ? multiple->back() : 1)};
    ABSL_ASSIGN_OR_RETURN(
        const Sides sides,
        SidesFor({rule, real(size.front()), real(size.back()), unit[0],
                  real(frames.value_or(1))},
                 real(canvas.height()), real(canvas.width())));
    return filter.Apply(canvas, Whole(sides[0], unit[0]),
                        Whole(sides[1], unit[1]));
  }
};

struct CropShare {
  static constexpr AsciiText kName = "center_crop_share";
  static constexpr AsciiText kSummary =
      "Keeps the middle, with sides that are shares of the shorter side.";

  SmallList<double> share;

  void Declare(ParamList& list) {
    list.Required("share", share, "One, or [of the height, of the width].")
        .Between(1e-6, 16);
  }

  absl::Status Check() const {
    if (share.size() == 1 || share.size() == 2) return absl::OkStatus();
    return InvalidArgument("share must have 1 or 2 values");
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const auto shorter =
        static_cast<double>(std::min(canvas.height(), canvas.width()));
    const auto height = static_cast<int64_t>(share.front() * shorter),
               width = static_cast<int64_t>(share.back() * shorter);
    return canvas.Crop({(canvas.height() - height) / 2,
                        (canvas.width() - width) / 2, height, width});
  }
};

Margins Centred(int64_t rows, int64_t columns) {
  return {columns / 2, rows / 2, columns - columns / 2, rows - rows / 2};
}

struct PadToSquare {
  static constexpr AsciiText kName = "pad_to_square";
  static constexpr AsciiText kSummary =
      "Pads both ends of the shorter side, until it is as long as the other.";

  SmallList<double> fill = {0};

  void Declare(ParamList& list) {
    list.Optional("fill", fill, "The padding's value, or one per channel.");
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const int64_t side = std::max(canvas.height(), canvas.width());
    // A thin image of a few bytes would otherwise take gigabytes.
    constexpr int64_t kLongestSide = 1 << 14;
    if (side > kLongestSide && canvas.height() != canvas.width())
      return InvalidArgument("the square would have a side of ", side,
                             ", and may have ", kLongestSide);
    return canvas.Pad(Centred(side - canvas.height(), side - canvas.width()),
                      Border::kConstant, fill);
  }
};

enum class Where { kEnd, kBothEnds, kMirrored };

constexpr auto EnumNames(Where) {
  return std::to_array<EnumName<Where>>({{Where::kEnd, "end"},
                                         {Where::kBothEnds, "both_ends"},
                                         {Where::kMirrored, "mirrored"}});
}

struct PadToMultiple {
  static constexpr AsciiText kName = "pad_to_multiple";
  static constexpr AsciiText kSummary = "Pads each side up to a multiple.";

  int64_t multiple = 1;
  Where where = Where::kEnd;

  void Declare(ParamList& list) {
    list.Required("multiple", multiple, "In pixels.").Between(1, kLongest);
    list.Optional("where", where,
                  "Zeros below and to the right, or at both ends. mirrored is "
                  "symmetric padding at the end, of at least one pixel, as for "
                  "Swin2SR.");
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const int64_t rows = multiple - canvas.height() % multiple,
                  columns = multiple - canvas.width() % multiple;
    if (where == Where::kMirrored) {
      if (rows > canvas.height() || columns > canvas.width())
        return InvalidArgument("the image is too small to be mirrored");
      return canvas.Pad({0, 0, columns, rows}, Border::kSymmetric, {0.0});
    }
    return canvas.Pad(where == Where::kEnd
                          ? Margins{0, 0, columns % multiple, rows % multiple}
                          : Centred(rows % multiple, columns % multiple),
                      Border::kConstant, {0.0});
  }
};

}  // namespace

std::vector<StepType> FitSteps() {
  return {MakeStepType<ResizeKeepRatio>(), MakeStepType<CropShare>(),
          MakeStepType<PadToSquare>(), MakeStepType<PadToMultiple>()};
}

}  // namespace headrace::steps
