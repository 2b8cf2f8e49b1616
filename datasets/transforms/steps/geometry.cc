#include "headrace/datasets/transforms/steps/geometry.h"

#include <algorithm>
#include <array>
#include <optional>

#include "headrace/datasets/transforms/canvas/annotations.h"
#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/random_box.h"

namespace headrace::steps {
namespace {

constexpr double kLongest = 1 << 30;

void DeclareSize(ParamList& list, SmallList<int64_t>& size) {
  list.Required("size", size, "The side of a square, or [height, width].")
      .Between(1, kLongest);
}

void DeclareBorder(ParamList& list, SmallList<double>& fill,
                   Border& padding_mode) {
  list.Optional("fill", fill, "A constant border's value, or one per channel.");
  list.Optional("padding_mode", padding_mode, "What the border holds.");
}

constexpr AsciiText kPaddingHelp =
    "One width for all sides, [left and right, top and bottom], or [left, top, "
    "right, bottom].";

enum class Rounding { kEven, kDown, kTowardZero };

constexpr auto EnumNames(Rounding) {
  return std::to_array<EnumName<Rounding>>(
      {{Rounding::kEven, "even"},
       {Rounding::kDown, "down"},
       {Rounding::kTowardZero, "toward_zero"}});
}

struct CenterCrop {
  static constexpr AsciiText kName = "center_crop";
  static constexpr AsciiText kSummary =
      "Keeps the middle. A smaller image is padded.";

  SmallList<int64_t> size;
  std::optional<Rounding> rounding;
  std::optional<SmallList<double>> fill;

  void Declare(ParamList& list) {
    DeclareSize(list, size);
    list.Optional("rounding", rounding,
                  "Of half the spare pixels. None means even, as in "
                  "torchvision. transformers rounds "
                  "toward_zero, or with its PIL backend down.")
        .OmittedIfNone();
    list.Optional("fill", fill,
                  "The padding's value, or one per channel. None means 0.")
        .OmittedIfNone();
  }

  absl::Status Check() const { return CheckSize(size); }

  // If `spare` is negative, torchvision rounds toward zero too.
  int64_t Start(int64_t spare) const {
    if (rounding == Rounding::kDown) return spare >> 1;
    return spare / 2 +
           (rounding != Rounding::kTowardZero && spare % 4 == 3 ? 1 : 0);
  }

  absl::Status Apply(Canvas& canvas) const {
    Region region = {Start(canvas.height() - size.front()),
                     Start(canvas.width() - size.back()), size.front(),
                     size.back()};
    if (fill) {
      const auto lacking = [](int64_t pixels) {
        return std::max<int64_t>(pixels, 0);
      };
      ABSL_RETURN_IF_ERROR(
          canvas.Pad({lacking(-region.left), lacking(-region.top),
                      lacking(region.left + region.width - canvas.width()),
                      lacking(region.top + region.height - canvas.height())},
                     Border::kConstant, *fill));
      region.top = lacking(region.top);
      region.left = lacking(region.left);
    }
    return canvas.Crop(region);
  }
};

struct RandomCrop {
  static constexpr AsciiText kName = "random_crop";
  static constexpr AsciiText kSummary =
      "Pads, then keeps a rectangle at a random place.";

  SmallList<int64_t> size;
  std::optional<SmallList<int64_t>> padding;
  bool pad_if_needed = false;
  SmallList<double> fill = {0};
  Border padding_mode = Border::kConstant;

  void Declare(ParamList& list) {
    DeclareSize(list, size);
    list.Optional("padding", padding, kPaddingHelp)
        .Between(-kLongest, kLongest);
    list.Optional("pad_if_needed", pad_if_needed,
                  "Pad an image that is still too small, on both sides.");
    DeclareBorder(list, fill, padding_mode);
  }

  absl::Status Check() const {
    if (padding)
      ABSL_RETURN_IF_ERROR((Pad{*padding, fill, padding_mode}.Check()));
    return CheckSize(size);
  }

  absl::Status Serves(absl::Span<const FieldInfo> fields) const {
    return padding || pad_if_needed ? Pad{{}, fill, padding_mode}.Serves(fields)
                                    : absl::OkStatus();
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const int64_t height = size.front();
    const int64_t width = size.back();
    if (padding)
      ABSL_RETURN_IF_ERROR(canvas.Apply(Pad{*padding, fill, padding_mode}));
    if (pad_if_needed && (canvas.width() < width || canvas.height() < height)) {
      const SmallList<int64_t> lacking = {
          std::max<int64_t>(width - canvas.width(), 0),
          std::max<int64_t>(height - canvas.height(), 0)};
      ABSL_RETURN_IF_ERROR(canvas.Apply(Pad{lacking, fill, padding_mode}));
    }
    if (canvas.height() < height || canvas.width() < width) {
      return InvalidArgument("size [", height, ",", width,
                             "] is larger than the image, [", canvas.height(),
                             ",", canvas.width(),
                             "]; set pad_if_needed=True or resize first");
    }
    const auto top =
        static_cast<int64_t>(random.Below(canvas.height() - height + 1));
    const auto left =
        static_cast<int64_t>(random.Below(canvas.width() - width + 1));
    return canvas.Apply(Crop{{top, left, height, width}});
  }
};

struct RandomZoomOut {
  static constexpr AsciiText kName = "random_zoom_out";
  static constexpr AsciiText kSummary =
      "Puts the image at a random place on a larger one, by chance.";

  SmallList<double> fill = {0};
  SmallList<double> side_range = {1, 4};
  double p = 0.5;

  void Declare(ParamList& list) {
    list.Optional("fill", fill, "The border's value, or one per channel.");
    list.Optional("side_range", side_range,
                  "The range of the factor on each side.")
        .Between(1, 1000);
    list.Optional("p", p, "The chance of zooming out.").Between(0, 1);
  }

  absl::Status Check() const { return CheckRange("side_range", side_range); }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (!random.Chance(p)) return absl::OkStatus();
    const double factor = random.Uniform(side_range[0], side_range[1]);
    const auto times = [](int64_t size, double by) {
      return static_cast<int64_t>(static_cast<double>(size) * by);
    };
    const int64_t across = times(canvas.width(), factor) - canvas.width(),
                  down = times(canvas.height(), factor) - canvas.height();
    const int64_t left = times(across, random.Uniform());
    const int64_t top = times(down, random.Uniform());
    return canvas.Apply(Pad{{left, top, across - left, down - top}, fill});
  }
};

template <class Flip>
struct RandomFlip {
  double p = 0.5;

  void Declare(ParamList& list) {
    list.Optional("p", p, "The chance of a flip.").Between(0, 1);
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    return random.Chance(p) ? canvas.Apply(Flip{}) : canvas.RequireImage();
  }
};

struct RandomHorizontalFlip : RandomFlip<HorizontalFlip> {
  static constexpr AsciiText kName = "random_horizontal_flip";
  static constexpr AsciiText kSummary = "Swaps left and right, by chance.";
};

struct RandomVerticalFlip : RandomFlip<VerticalFlip> {
  static constexpr AsciiText kName = "random_vertical_flip";
  static constexpr AsciiText kSummary = "Swaps top and bottom, by chance.";
};

}  // namespace

absl::Status CheckSize(const SmallList<int64_t>& size) {
  if (size.size() == 1 || size.size() == 2) return absl::OkStatus();
  return InvalidArgument("size must have 1 or 2 values, not ", size.size());
}

void Pad::Declare(ParamList& list) {
  list.Required("padding", padding, kPaddingHelp).Between(-kLongest, kLongest);
  DeclareBorder(list, fill, padding_mode);
}

absl::Status Pad::Serves(absl::Span<const FieldInfo> fields) const {
  for (const FieldInfo& field : fields)
    ABSL_RETURN_IF_ERROR(internal::CheckBorder(padding_mode, field));
  return absl::OkStatus();
}

absl::Status Pad::Check() const {
  if (padding.size() == 1 || padding.size() == 2 || padding.size() == 4)
    return absl::OkStatus();
  return InvalidArgument("padding must have 1, 2 or 4 values, not ",
                         padding.size());
}

absl::Status Pad::Apply(Canvas& canvas) const {
  const auto side = [&](size_t i) { return padding[i & (padding.size() - 1)]; };
  const auto added = [&](size_t i) { return std::max<int64_t>(side(i), 0); };
  const auto cut = [&](size_t i) { return added(i) - side(i); };
  const auto crop = [&] {
    if (cut(0) + cut(1) + cut(2) + cut(3) == 0) return absl::OkStatus();
    return canvas.Crop({cut(1), cut(0), canvas.height() - cut(1) - cut(3),
                        canvas.width() - cut(0) - cut(2)});
  };
  // A border that is copied from the image must come from what is left after
  // the crop, so crop first. A constant border is added first, and may itself
  // be cropped.
  const bool constant = padding_mode == Border::kConstant;
  if (!constant) ABSL_RETURN_IF_ERROR(crop());
  ABSL_RETURN_IF_ERROR(
      canvas.Pad({added(0), added(1), added(2), added(3)}, padding_mode, fill));
  return constant ? crop() : absl::OkStatus();
}

void Crop::Declare(ParamList& list) {
  list.Required("top", region.top, "The first row.")
      .Between(-kLongest, kLongest);
  list.Required("left", region.left, "The first column.")
      .Between(-kLongest, kLongest);
  list.Required("height", region.height, "Rows to keep.").Between(1, kLongest);
  list.Required("width", region.width, "Columns to keep.").Between(1, kLongest);
}

std::vector<StepType> GeometrySteps() {
  return {MakeStepType<Pad>(),
          MakeStepType<Crop>(),
          MakeStepType<CenterCrop>(),
          MakeStepType<RandomCrop>(),
          MakeStepType<RandomZoomOut>(),
          MakeStepType<HorizontalFlip>(),
          MakeStepType<VerticalFlip>(),
          MakeStepType<RandomHorizontalFlip>(),
          MakeStepType<RandomVerticalFlip>()};
}

}  // namespace headrace::steps
