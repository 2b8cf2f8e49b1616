#include "headrace/datasets/transforms/steps/random_box.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace headrace::steps {

absl::Status CheckRange(std::string_view name, const SmallList<double>& range) {
  if (range.size() == 2 && range[0] <= range[1]) return absl::OkStatus();
  return InvalidArgument(
      name, " must be [lowest, highest], not ",
      DescribeValue(ParamTraits<SmallList<double>>::ToValue(range)));
}

size_t DrawWeighted(absl::Span<const double> weights, RandomStream& random) {
  double left =
      random.Uniform() * std::accumulate(weights.begin(), weights.end(), 0.0);
  size_t chosen = 0;
  for (size_t i = 0; i < weights.size() && left >= 0; left -= weights[i++]) {
    if (weights[i] > 0) chosen = i;
  }
  return chosen;
}

void RandomBox::Declare(ParamList& list) {
  list.Optional("scale", scale,
                "The range of the rectangle's share of the area.")
      .Between(0, 1e6);
  list.Optional(
          "ratio", ratio,
          "The range of its aspect ratio, which is uniform in the logarithm.")
      .Between(1e-6, 1e6);
}

absl::Status RandomBox::Check() const {
  ABSL_RETURN_IF_ERROR(CheckRange("scale", scale));
  return CheckRange("ratio", ratio);
}

std::optional<Region> RandomBox::Draw(int64_t height, int64_t width, Rule rule,
                                      RandomStream& random) const {
  constexpr int kTries = 10;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const double area = static_cast<double>(height * width) *
                        random.Uniform(scale[0], scale[1]);
    const double aspect = random.LogUniform(ratio[0], ratio[1]);
    int64_t w = std::llrint(std::sqrt(area * aspect)),
            h = std::llrint(std::sqrt(area / aspect));
    if (rule == Rule::kErase) std::swap(h, w);
    if (rule == Rule::kErase ? h < height && w < width
                             : h > 0 && w > 0 && h <= height && w <= width) {
      const auto top = static_cast<int64_t>(random.Below(height - h + 1));
      return Region{top, static_cast<int64_t>(random.Below(width - w + 1)), h,
                    w};
    }
  }
  return std::nullopt;
}

}  // namespace headrace::steps
