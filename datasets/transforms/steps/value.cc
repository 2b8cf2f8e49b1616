#include <algorithm>
#include <cmath>
#include <optional>

#include "headrace/datasets/transforms/steps/families.h"

namespace headrace::steps {
namespace {

struct ToTensor {
  static constexpr AsciiText kName = "to_tensor";
  static constexpr AsciiText kSummary =
      "Divides bytes by 255, into floats. Other dtypes pass unchanged.";

  absl::Status Apply(Canvas& canvas) const {
    return canvas.spec().dtype == DType::kUInt8
               ? canvas.Scale(1, 255, canvas.float_dtype())
               : absl::OkStatus();
  }
};

struct ToDType {
  static constexpr AsciiText kName = "to_dtype";
  static constexpr AsciiText kSummary =
      "Casts, and on request scales integers to [0, 1] as torchvision v2 does.";

  std::optional<DType> dtype;
  bool scale = false;

  void Declare(ParamList& list) {
    list.Optional("dtype", dtype,
                  "None means float32, or float64 if that is the output.");
    list.Optional(
        "scale", scale,
        "Multiply an integer by the reciprocal of its dtype's largest value.");
  }

  absl::Status Apply(Canvas& canvas) const {
    if (dtype) canvas.Request(*dtype);
    const DType from = canvas.spec().dtype;
    const DType to = dtype.value_or(canvas.float_dtype());
    if (!scale || !IsInteger(from) || from == to) return canvas.Cast(to);
    if (!IsFloat(to))
      return InvalidArgument("scale needs a float dtype, not ", NameOf(to));
    // torchvision casts before it multiplies, which can round any integer wider
    // than a byte.
    if (SizeOf(from) > 1) ABSL_RETURN_IF_ERROR(canvas.Cast(to));
    const double largest =
        std::ldexp(1.0, 8 * SizeOf(from) -
                            (KindOf(from) == DTypeKind::kSigned ? 1 : 0)) -
        1;
    ABSL_RETURN_IF_ERROR(canvas.Scale(
        1 / largest, 1, to == DType::kFloat64 ? to : DType::kFloat32));
    return canvas.Cast(to);
  }
};

struct Rescale {
  static constexpr AsciiText kName = "rescale";
  static constexpr AsciiText kSummary =
      "Multiplies by a factor, into floats, as transformers does.";

  double factor = 1;
  bool in_float64 = false;

  void Declare(ParamList& list) {
    list.Required("factor", factor, "Such as 1/255.").Between(-1e30, 1e30);
    list.Optional(
        "in_float64", in_float64,
        "Round only the product to float32, as its PIL backend does.");
  }

  absl::Status Apply(Canvas& canvas) const {
    const DType result = canvas.float_dtype();
    ABSL_RETURN_IF_ERROR(
        canvas.Scale(factor, 1, in_float64 ? DType::kFloat64 : result));
    return canvas.Cast(result);
  }
};

struct Normalize {
  static constexpr AsciiText kName = "normalize";
  static constexpr AsciiText kSummary =
      "Gives (x - mean) / std, for each channel or feature.";

  SmallList<double> mean;
  SmallList<double> std;
  bool inplace = false;

  void Declare(ParamList& list) {
    list.Required("mean", mean, "One value, or one per channel.");
    list.Required("std", std, "One value, or one per channel.");
    list.Optional("inplace", inplace,
                  "Has no effect: the input is never changed.");
  }

  absl::Status Check() const {
    return CheckMeanAndStd(
        mean, std, std::max({std::ssize(mean), std::ssize(std), ptrdiff_t{1}}),
        DType::kFloat64);
  }

  absl::Status Apply(Canvas& canvas) const {
    return canvas.Normalize(mean, std);
  }
};

struct Flatten {
  static constexpr AsciiText kName = "flatten";
  static constexpr AsciiText kSummary = "Makes the sample one row.";

  absl::Status Apply(Canvas& canvas) const {
    canvas.Flatten();
    return absl::OkStatus();
  }
};

}  // namespace

std::vector<StepType> ValueSteps() {
  return {MakeStepType<ToTensor>(), MakeStepType<ToDType>(),
          MakeStepType<Rescale>(), MakeStepType<Normalize>(),
          MakeStepType<Flatten>()};
}

}  // namespace headrace::steps
