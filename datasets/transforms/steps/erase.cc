#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/random_box.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/color/noise.h"

namespace headrace {
namespace {

// What an erased rectangle holds: these values, or noise.
struct Filling {
  SmallList<double> values = {0};
  bool noise = false;
};

}  // namespace

template <>
struct ParamTraits<Filling> {
  using List = ParamTraits<SmallList<double>>;

  static std::string TypeName() { return List::TypeName() + " | str"; }
  static absl::StatusOr<Filling> FromValue(const Value& value) {
    if (const auto* text = value.get<std::string>();
        text != nullptr && *text == "random")
      return Filling{.noise = true};
    const absl::StatusOr<SmallList<double>> values = List::FromValue(value);
    if (!values.ok() || values->empty())
      return internal::WrongType("numbers or 'random'", value);
    return Filling{*values};
  }
  static Value ToValue(const Filling& field) {
    return field.noise ? "random" : List::ToValue(field.values);
  }
};

namespace steps {
namespace {

constexpr AsciiText kValueHelp =
    "One value, one per channel, or 'random' for standard normal noise in a "
    "float image.";

void DeclareInplace(ParamList& list, std::optional<bool>& inplace) {
  list.Optional("inplace", inplace,
                "Has no effect: the input is never changed.")
      .OmittedIfNone();
}

struct Erase {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "erase";
  static constexpr AsciiText kSummary = "Overwrites a rectangle.";

  Region region;
  Filling value;
  uint64_t seed = 0;
  std::optional<bool> inplace;

  void Declare(ParamList& list) {
    constexpr double kLongest = 1 << 30;
    list.Required("top", region.top, "The first row.")
        .Alias("i")
        .Between(0, kLongest);
    list.Required("left", region.left, "The first column.")
        .Alias("j")
        .Between(0, kLongest);
    list.Required("height", region.height, "Rows to overwrite.")
        .Alias("h")
        .Between(0, kLongest);
    list.Required("width", region.width, "Columns to overwrite.")
        .Alias("w")
        .Between(0, kLongest);
    list.Optional("value", value, kValueHelp).Alias("v");
    list.Optional("seed", seed, "Decides the noise.");
    DeclareInplace(list, inplace);
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (region.top + region.height > canvas.height() ||
        region.left + region.width > canvas.width()) {
      return InvalidArgument("the rectangle reaches outside an image of ",
                             canvas.height(), " by ", canvas.width());
    }
    return value.noise ? FillWithNoise(canvas)
                       : canvas.Fill(region, value.values);
  }

  absl::Status FillWithNoise(Canvas& canvas) const {
    const DType dtype = canvas.spec().dtype;
    if (!IsFloat(dtype))
      return InvalidArgument("value='random' needs a float image, not ",
                             NameOf(dtype), "; put it after to_tensor");
    if (!canvas.has_pixels()) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(std::byte * pixels, canvas.Edit());
    ABSL_ASSIGN_OR_RETURN(
        std::byte * noise,
        canvas.scratch().Allocate(region.width * SizeOf(DType::kFloat64)));
    RandomStream random(seed);
    for (int64_t c = 0; c < canvas.channels(); ++c) {
      for (int64_t y = region.top; y < region.top + region.height; ++y) {
        DrawNormals(random, region.width, reinterpret_cast<double*>(noise));
        CastElements(DType::kFloat64, noise, dtype,
                     pixels + ((c * canvas.height() + y) * canvas.width() +
                               region.left) *
                                  SizeOf(dtype),
                     region.width);
      }
    }
    return absl::OkStatus();
  }
};

struct RandomErasing {
  static constexpr AsciiText kName = "random_erasing";
  static constexpr AsciiText kSummary =
      "Overwrites a rectangle of random area, shape and place, by chance.";

  double p = 0.5;
  RandomBox box = {.scale = {0.02, 0.33}, .ratio = {0.3, 3.3}};
  Filling value;
  std::optional<bool> inplace;

  void Declare(ParamList& list) {
    list.Optional("p", p, "The chance of erasing.").Between(0, 1);
    box.Declare(list);
    list.Optional("value", value, kValueHelp);
    DeclareInplace(list, inplace);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(box.Check());
    return box.scale[1] <= 1 ? absl::OkStatus()
                             : InvalidArgument("scale must be within [0, 1]");
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (!random.Chance(p)) return absl::OkStatus();
    const std::optional<Region> region = box.Draw(
        canvas.height(), canvas.width(), RandomBox::Rule::kErase, random);
    if (!region) return absl::OkStatus();
    return canvas.Apply(Erase{*region, value, value.noise ? random.Bits() : 0});
  }
};

enum class EraseMode { kConst, kRand, kPixel };

constexpr auto EnumNames(EraseMode) {
  return std::to_array<EnumName<EraseMode>>({{EraseMode::kConst, "const"},
                                             {EraseMode::kRand, "rand"},
                                             {EraseMode::kPixel, "pixel"}});
}

struct TimmRandomErasing {
  static constexpr AsciiText kName = "timm_random_erasing";
  static constexpr AsciiText kSummary =
      "timm's erasing: one or more random rectangles, by chance.";

  double probability = 0.5;
  double min_area = 0.02, max_area = 1.0 / 3;
  double min_aspect = 0.3;
  std::optional<double> max_aspect;
  EraseMode mode = EraseMode::kConst;
  int64_t min_count = 1;
  std::optional<int64_t> max_count;

  void Declare(ParamList& list) {
    list.Optional("probability", probability, "The chance of erasing.")
        .Between(0, 1);
    list.Optional("min_area", min_area,
                  "The least share of the area, for all rectangles.")
        .Between(0, 1);
    list.Optional("max_area", max_area, "The greatest.").Between(0, 1);
    list.Optional("min_aspect", min_aspect, "The least height over width.")
        .Between(1e-6, 1e6);
    list.Optional("max_aspect", max_aspect,
                  "The greatest. None means 1 / min_aspect.")
        .Between(1e-6, 1e6);
    list.Optional(
        "mode", mode,
        "Zeros, or standard normal noise for each channel or each value.");
    list.Optional("min_count", min_count, "The fewest rectangles.")
        .Between(1, 1000);
    list.Optional("max_count", max_count, "The most. None means min_count.")
        .Between(1, 1000);
  }

  absl::Status Check() const {
    if (min_area <= max_area && min_count <= max_count.value_or(min_count))
      return absl::OkStatus();
    return InvalidArgument("a minimum is above its maximum");
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (mode != EraseMode::kConst && !IsFloat(canvas.spec().dtype))
      return InvalidArgument(
          "noise needs a float image; put it after to_tensor");
    if (!random.Chance(probability)) return absl::OkStatus();
    const int64_t count =
        min_count + static_cast<int64_t>(random.Below(
                        max_count.value_or(min_count) - min_count + 1));
    const auto parts = static_cast<double>(count);
    const RandomBox box = {{min_area / parts, max_area / parts},
                           {min_aspect, max_aspect.value_or(1 / min_aspect)}};
    for (int64_t i = 0; i < count; ++i) {
      const std::optional<Region> region = box.Draw(
          canvas.height(), canvas.width(), RandomBox::Rule::kErase, random);
      if (!region) continue;
      Erase erase = {*region, {.noise = mode == EraseMode::kPixel}};
      if (mode == EraseMode::kPixel) erase.seed = random.Bits();
      if (mode == EraseMode::kRand) {
        erase.value.values.resize(canvas.channels());
        for (double& value : erase.value.values) value = random.Normal();
      }
      ABSL_RETURN_IF_ERROR(canvas.Apply(erase));
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::vector<StepType> EraseSteps() {
  return {MakeStepType<Erase>(), MakeStepType<RandomErasing>(),
          MakeStepType<TimmRandomErasing>()};
}

}  // namespace steps
}  // namespace headrace
