#include "headrace/kernels/blur/blur.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/plain.h"
#include "headrace/datasets/transforms/steps/random_box.h"
#include "headrace/kernels/color/color.h"

namespace headrace::steps {
namespace {

// `filter(in, size, scratch, out)` is called for each channel.
template <class T, class Filter>
absl::Status FilterChannels(Canvas& canvas, int64_t scratch_bytes,
                            const Filter& filter) {
  const PlaneSize size = {canvas.height(), canvas.width()};
  return canvas.Rewrite(
      canvas.spec(), [&](const SampleView& in, std::byte* out) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(std::byte * scratch,
                              canvas.scratch().Allocate(scratch_bytes));
        for (int64_t at = 0; at < in.spec.size();
             at += size.height * size.width)
          filter(reinterpret_cast<const T*>(in.data) + at, size, scratch,
                 reinterpret_cast<T*>(out) + at);
        return absl::OkStatus();
      });
}

absl::Status CheckOneOrTwo(std::string_view name, size_t count) {
  if (count == 1 || count == 2) return absl::OkStatus();
  return InvalidArgument(name, " must have 1 or 2 values, not ", count);
}

struct Sharpness {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "adjust_sharpness";
  static constexpr AsciiText kSummary =
      "Scales a uint8 image about a smoothed copy.";

  double factor = 1;

  void Declare(ParamList& list) {
    list.Required("sharpness_factor", factor,
                  "0 gives the smoothed copy, and 1 no change.")
        .AtLeast(0);
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    const int64_t pixels = canvas.height() * canvas.width();
    return FilterChannels<uint8_t>(
        canvas, pixels,
        [&](const uint8_t* in, PlaneSize size, std::byte* scratch,
            uint8_t* out) {
          auto* smoothed = reinterpret_cast<uint8_t*>(scratch);
          Smooth(in, size, smoothed);
          AdjustAbout(smoothed, {in, 1, pixels}, factor, out);
        });
  }
};

struct RandomSharpness : ByChance<Sharpness> {
  static constexpr AsciiText kName = "random_adjust_sharpness";
  static constexpr AsciiText kSummary = "Applies adjust_sharpness, by chance.";
};

void DeclareKernelSize(ParamList& list, SmallList<int64_t>& kernel_size) {
  list.Required("kernel_size", kernel_size,
                "The taps, an odd number; or [across, down].")
      .Between(1, 10001);
}

struct Gaussian {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "gaussian_blur";
  static constexpr AsciiText kSummary =
      "Blurs a uint8 or float32 image, to within a level of torchvision's "
      "function.";

  SmallList<int64_t> kernel_size;
  std::optional<SmallList<double>> sigma;

  void Declare(ParamList& list) {
    DeclareKernelSize(list, kernel_size);
    list.Optional("sigma", sigma,
                  "The deviation, or [across, down]: random_gaussian_blur "
                  "takes a range. None "
                  "means 0.15 * kernel_size + 0.35.")
        .Between(1e-9, 1e9);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(CheckOneOrTwo("kernel_size", kernel_size.size()));
    if (kernel_size.front() % 2 == 0 || kernel_size.back() % 2 == 0)
      return InvalidArgument("kernel_size must be odd");
    return sigma ? CheckOneOrTwo("sigma", sigma->size()) : absl::OkStatus();
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const auto usual = [](int64_t taps) {
      return static_cast<double>(taps) * 0.15 + 0.35;
    };
    const GaussianBlur blur(
        {kernel_size.front(),
         sigma ? sigma->front() : usual(kernel_size.front())},
        {kernel_size.back(),
         sigma ? sigma->back() : usual(kernel_size.back())});
    const int64_t scratch =
        blur.ScratchBytes({canvas.height(), canvas.width()});
    const auto run = [&blur](auto... arguments) { blur.Run(arguments...); };
    const DType dtype = canvas.spec().dtype;
    if (dtype == DType::kUInt8)
      return FilterChannels<uint8_t>(canvas, scratch, run);
    if (dtype == DType::kFloat32)
      return FilterChannels<float>(canvas, scratch, run);
    return InvalidArgument("needs a uint8 or float32 image, not ",
                           NameOf(dtype));
  }
};

// One number is a range of itself alone.
absl::Status CheckValueOrRange(std::string_view name,
                               const SmallList<double>& range) {
  return range.size() == 1 ? absl::OkStatus() : CheckRange(name, range);
}

struct RandomGaussian {
  static constexpr AsciiText kName = "random_gaussian_blur";
  static constexpr AsciiText kSummary =
      "Applies gaussian_blur with a random deviation, as torchvision's class "
      "GaussianBlur does.";

  SmallList<int64_t> kernel_size;
  SmallList<double> sigma = {0.1, 2};

  void Declare(ParamList& list) {
    DeclareKernelSize(list, kernel_size);
    list.Optional("sigma", sigma, "The range of the deviation.")
        .Between(1e-9, 1e9);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(CheckValueOrRange("sigma", sigma));
    return Gaussian{kernel_size}.Check();
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    return canvas.Apply(Gaussian{
        kernel_size,
        SmallList<double>{random.Uniform(sigma.front(), sigma.back())}});
  }
};

constexpr double kLongestRadius = 10000;

struct PillowBlur {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "pillow_gaussian_blur";
  static constexpr AsciiText kSummary =
      "Blurs a uint8 image, with the bits of Pillow's GaussianBlur.";

  SmallList<double> radius = {2};

  void Declare(ParamList& list) {
    list.Optional("radius", radius, "The deviation, or [across, down].")
        .Between(0, kLongestRadius);
  }

  absl::Status Check() const { return CheckOneOrTwo("radius", radius.size()); }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    return FilterChannels<uint8_t>(
        canvas, canvas.height() * canvas.width(),
        [this](const uint8_t* in, PlaneSize size, std::byte* scratch,
               uint8_t* out) {
          BlurByBoxes(in, size, radius.front(), radius.back(),
                      reinterpret_cast<uint8_t*>(scratch), out);
        });
  }
};

struct RandomPillowBlur {
  static constexpr AsciiText kName = "random_pillow_gaussian_blur";
  static constexpr AsciiText kSummary =
      "Applies pillow_gaussian_blur with a random radius, as DINO and MoCo do.";

  SmallList<double> radius = {0.1, 2};

  void Declare(ParamList& list) {
    list.Optional("radius", radius, "The range of the deviation.")
        .Between(0, kLongestRadius);
  }

  absl::Status Check() const { return CheckValueOrRange("radius", radius); }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    return plain::PillowBlur(canvas,
                             random.Uniform(radius.front(), radius.back()));
  }
};

}  // namespace

absl::Status plain::Sharpness(Canvas& canvas, double factor) {
  return canvas.Apply(steps::Sharpness{factor});
}

absl::Status plain::PillowBlur(Canvas& canvas, double radius) {
  return canvas.Apply(steps::PillowBlur{{radius}});
}

std::vector<StepType> BlurSteps() {
  return {MakeStepType<Sharpness>(),  MakeStepType<RandomSharpness>(),
          MakeStepType<Gaussian>(),   MakeStepType<RandomGaussian>(),
          MakeStepType<PillowBlur>(), MakeStepType<RandomPillowBlur>()};
}

}  // namespace headrace::steps
