// Steps that act on a sample's boxes.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/geometry.h"

namespace headrace::steps {
namespace {

struct SanitizeBoundingBoxes {
  static constexpr AsciiText kName = "sanitize_bounding_boxes";
  static constexpr AsciiText kSummary =
      "Drops each box that is too small or reaches outside the image, with its "
      "entry of every per-object field.";

  double min_size = 1;
  double min_area = 1;

  void Declare(ParamList& list) {
    list.Optional("min_size", min_size, "The shortest side that is kept.")
        .Between(1, 1e9);
    list.Optional("min_area", min_area, "The least area that is kept.")
        .Between(1, 1e18);
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Box> boxes, canvas.Boxes());
    std::vector<int64_t> kept;
    for (int64_t i = 0; i < std::ssize(boxes); ++i) {
      const auto [left, top, right, bottom] = boxes[i];
      const float width = right - left, height = bottom - top;
      if (std::min(width, height) >= static_cast<float>(min_size) &&
          width * height >= static_cast<float>(min_area) &&
          std::min(left, top) >= 0 &&
          right <= static_cast<float>(canvas.width()) &&
          bottom <= static_cast<float>(canvas.height()))
        kept.push_back(i);
    }
    return canvas.KeepObjects(kept);
  }
};

struct ClampBoundingBoxes {
  static constexpr AsciiText kName = "clamp_bounding_boxes";
  static constexpr AsciiText kSummary = "Cuts each box to the image.";

  absl::Status Apply(Canvas& canvas) const {
    return canvas.Crop({0, 0, canvas.height(), canvas.width()});
  }
};

struct ConvertBoundingBoxFormat {
  static constexpr AsciiText kName = "convert_bounding_box_format";
  static constexpr AsciiText kSummary = "Gives boxes in another format.";

  BoxFormat format = BoxFormat::kXyxy;

  void Declare(ParamList& list) {
    list.Required(
        "format", format,
        "Two corners, the top left corner and the size, or the centre "
        "and the size.");
  }

  absl::Status Apply(Canvas& canvas) const {
    return canvas.ConvertBoxes(format);
  }
};

bool HasCentreIn(const Box& box, const Region& region) {
  const double x = 0.5f * (box[0] + box[2]), y = 0.5f * (box[1] + box[3]);
  return static_cast<double>(region.left) < x &&
         x < static_cast<double>(region.left + region.width) &&
         static_cast<double>(region.top) < y &&
         y < static_cast<double>(region.top + region.height);
}

struct IouCrop {
  static constexpr AsciiText kName = "iou_crop";
  static constexpr AsciiText kSummary =
      "Keeps a rectangle, and zeroes each box whose centre is outside it, for "
      "sanitize_bounding_boxes to drop.";

  Crop crop;

  void Declare(ParamList& list) { crop.Declare(list); }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_ASSIGN_OR_RETURN(const std::vector<Box> boxes, canvas.Boxes());
    std::vector<int64_t> outside;
    for (int64_t i = 0; i < std::ssize(boxes); ++i) {
      if (!HasCentreIn(boxes[i], crop.region)) outside.push_back(i);
    }
    ABSL_RETURN_IF_ERROR(crop.Apply(canvas));
    return canvas.EmptyBoxes(outside);
  }
};

struct RandomIouCrop {
  static constexpr AsciiText kName = "random_iou_crop";
  static constexpr AsciiText kSummary =
      "SSD's crop: a random rectangle that overlaps a box enough. Follow it "
      "with "
      "sanitize_bounding_boxes.";

  double min_scale = 0.3, max_scale = 1;
  double min_aspect_ratio = 0.5, max_aspect_ratio = 2;
  std::optional<std::vector<double>> sampler_options;
  int64_t trials = 40;

  void Declare(ParamList& list) {
    list.Optional("min_scale", min_scale, "The least share of each side.")
        .Between(0, 1);
    list.Optional("max_scale", max_scale, "The greatest share.").Between(0, 1);
    list.Optional("min_aspect_ratio", min_aspect_ratio,
                  "The least width over height.")
        .AtLeast(0);
    list.Optional("max_aspect_ratio", max_aspect_ratio, "The greatest.")
        .AtLeast(0);
    list.Optional(
            "sampler_options", sampler_options,
            "The least overlaps, of which one is drawn. 1 means no crop. None "
            "means 0, 0.1, 0.3, 0.5, 0.7, 0.9 and 1.")
        .AtLeast(0);
    list.Optional("trials", trials, "Rectangles to try before drawing again.")
        .Between(1, 10000);
  }

  absl::Status Check() const {
    if (sampler_options && sampler_options->empty())
      return InvalidArgument("sampler_options is empty");
    if (min_scale > max_scale || min_aspect_ratio > max_aspect_ratio)
      return InvalidArgument("a minimum is above its maximum");
    return absl::OkStatus();
  }

  static double Overlap(const Box& box, const Region& region) {
    const auto shared = [&](int axis, int64_t first, int64_t count) {
      return std::min<double>(box[axis + 2],
                              static_cast<double>(first + count)) -
             std::max<double>(box[axis], static_cast<double>(first));
    };
    const double both = shared(0, region.left, region.width) *
                        shared(1, region.top, region.height);
    return both / ((box[2] - box[0]) * (box[3] - box[1]) +
                   static_cast<double>(region.height * region.width) - both);
  }

  std::optional<Region> Try(const Canvas& canvas, RandomStream& random) const {
    const auto part = [&](int64_t whole, double low, double high) {
      return static_cast<int64_t>(static_cast<double>(whole) *
                                  random.Uniform(low, high));
    };
    Region region;
    region.width = part(canvas.width(), min_scale, max_scale);
    region.height = part(canvas.height(), min_scale, max_scale);
    if (region.width == 0 || region.height == 0) return std::nullopt;
    const double aspect =
        static_cast<double>(region.width) / static_cast<double>(region.height);
    if (aspect < min_aspect_ratio || aspect > max_aspect_ratio)
      return std::nullopt;
    region.left = part(canvas.width() - region.width, 0, 1);
    region.top = part(canvas.height() - region.height, 0, 1);
    return region;
  }

  absl::Status Serves(absl::Span<const FieldInfo> fields) const {
    if (std::ranges::count(fields, Role::kBoxes, &FieldInfo::role) != 0)
      return absl::OkStatus();
    return InvalidArgument("needs a dataset with boxes");
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    ABSL_ASSIGN_OR_RETURN(const std::vector<Box> boxes, canvas.Boxes());
    static constexpr double kUsual[] = {0, 0.1, 0.3, 0.5, 0.7, 0.9, 1};
    const absl::Span<const double> overlaps =
        sampler_options ? absl::MakeConstSpan(*sampler_options) : kUsual;
    // torchvision goes on for ever if no rectangle can succeed.
    constexpr int kMostRounds = 100;
    for (int round = 0; round < kMostRounds && !boxes.empty(); ++round) {
      const double least = overlaps[random.Below(overlaps.size())];
      if (least >= 1) break;
      for (int64_t trial = 0; trial < trials; ++trial) {
        const std::optional<Region> region = Try(canvas, random);
        if (region && std::ranges::any_of(boxes, [&](const Box& box) {
              return HasCentreIn(box, *region) &&
                     Overlap(box, *region) >= least;
            }))
          return canvas.Apply(IouCrop{{*region}});
      }
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::vector<StepType> ObjectSteps() {
  return {MakeStepType<SanitizeBoundingBoxes>(),
          MakeStepType<ClampBoundingBoxes>(),
          MakeStepType<ConvertBoundingBoxFormat>(), MakeStepType<IouCrop>(),
          MakeStepType<RandomIouCrop>()};
}

}  // namespace headrace::steps
