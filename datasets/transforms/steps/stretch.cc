#include "headrace/kernels/color/stretch.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/percentile/percentile.h"

namespace headrace::steps {
namespace {

struct PercentileStretch {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "percentile_stretch";
  static constexpr AsciiText kSummary =
      "Scales an image from 0 to 1 between two of its percentiles, and clips "
      "the rest. NaN stays, and does not count.";

  double low = 2, high = 98;
  bool per_channel = true;

  void Declare(ParamList& list) {
    list.Optional("low", low, "The percentile that becomes 0.").Between(0, 100);
    list.Optional("high", high, "The one that becomes 1.").Between(0, 100);
    list.Optional(
        "per_channel", per_channel,
        "Each band has its own. False takes them over the whole image.");
  }

  absl::Status Check() const {
    return low < high ? absl::OkStatus()
                      : InvalidArgument("low must be below high");
  }

  absl::Status StretchOne(const Tensor& values, DType result,
                          std::byte* out) const {
    ABSL_ASSIGN_OR_RETURN(const Tensor found,
                          NanPercentile(values, {.q = {low, high}}));
    std::array<double, 2> bounds;
    CastElements(found.dtype(), found.data(), DType::kFloat64,
                 reinterpret_cast<std::byte*>(bounds.data()), 2);
    std::array<double, 1024> chunk;
    auto* const wide = reinterpret_cast<std::byte*>(chunk.data());
    for (int64_t at = 0; at < values.size(); at += std::ssize(chunk)) {
      const int64_t count = std::min(std::ssize(chunk), values.size() - at);
      CastElements(values.dtype(), values.data() + at * values.element_size(),
                   DType::kFloat64, wide, count);
      Stretch(bounds[0], bounds[1], count, chunk.data());
      CastElements(DType::kFloat64, wide, result, out + at * SizeOf(result),
                   count);
    }
    return absl::OkStatus();
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    SampleSpec result = canvas.spec();
    result.dtype = canvas.float_dtype();
    const int64_t count =
        per_channel ? canvas.height() * canvas.width() : result.size();
    return canvas.Rewrite(
        result, [&](const SampleView& in, std::byte* out) -> absl::Status {
          for (int64_t at = 0; at < result.size(); at += count) {
            ABSL_ASSIGN_OR_RETURN(
                const Tensor values,
                Tensor::Wrap(in.data + at * SizeOf(in.spec.dtype),
                             in.spec.dtype, {count}));
            ABSL_RETURN_IF_ERROR(StretchOne(values, result.dtype,
                                            out + at * SizeOf(result.dtype)));
          }
          return absl::OkStatus();
        });
  }
};

}  // namespace

std::vector<StepType> StretchSteps() {
  return {MakeStepType<PercentileStretch>()};
}

}  // namespace headrace::steps
