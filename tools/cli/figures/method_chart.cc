#include "headrace/tools/cli/figures/method_chart.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "headrace/kernels/percentile/percentile_params.h"
#include "headrace/tools/cli/figures/cells.h"
#include "headrace/tools/cli/figures/trace.h"

namespace headrace::figures {
namespace {

// One for each `q` that is shown.
constexpr Colour kMarks[] = {
    {0.0, 0.45, 0.7}, {0.84, 0.37, 0.0}, {0.0, 0.55, 0.4}, {0.65, 0.3, 0.6}};

constexpr int kLeft = 230;
constexpr int kSpan = 560;
constexpr int kRowHeight = 22;

bool HasMethods(const Operator& op) {
  return std::ranges::any_of(op.describe_params(), [](const ParamDoc& doc) {
    return doc.choices == AllNames<PercentileMethod>();
  });
}

Tensor FirstSlice(Tensor input, const ReducedAxes& axes) {
  for (int axis = 0; axis < input.rank() && !axes.is_all(); ++axis) {
    const auto names_it = [&](int64_t given) {
      return given == axis || given == axis - input.rank();
    };
    if (std::ranges::none_of(axes.list(), names_it))
      input = input.Slice(axis, 0, 1);
  }
  return input;
}

// A line on which labels are left out rather than overlap.
class LabelLine {
 public:
  bool Claim(int left, int width) {
    const auto overlaps = [&](const std::pair<int, int>& taken) {
      return left < taken.second && taken.first < left + width;
    };
    if (std::ranges::any_of(taken_, overlaps)) return false;
    taken_.emplace_back(left, left + width);
    return true;
  }

 private:
  std::vector<std::pair<int, int>> taken_;
};

}  // namespace

absl::StatusOr<Drawing> DrawMethodChart(const Operator& op, const Tensor& input,
                                        const Args& args) {
  Drawing chart;
  if (!HasMethods(op) || input.size() == 0) return chart;
  ABSL_ASSIGN_OR_RETURN(const PercentileParams params,
                        ParseParams<PercentileParams>(args));
  const Tensor slice = FirstSlice(input, params.axis);
  ABSL_ASSIGN_OR_RETURN(std::vector<double> values, RealValues(slice));
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  const auto levels = params.q.values().subspan(0, std::size(kMarks));
  if (params.weights || levels.empty() || values.empty()) return chart;
  const double half_range = values.back() / 2 - values.front() / 2;
  if (half_range == 0) return chart;
  const auto x_of = [&](double value) {
    return kLeft + static_cast<int>(std::lround(
                       (value / 2 - values.front() / 2) / half_range * kSpan));
  };

  chart.Text({0, 0}, slice.size() == input.size()
                         ? "Where each method lands"
                         : "Each method, on the first slice");
  int legend = std::max(chart.width(), kLeft) + 24;
  for (size_t i = 0; i < levels.size(); ++i) {
    const std::string label = "q=" + ShortNumber(levels[i]);
    chart.Dot({legend, kLineHeight / 2}, kMarks[i]);
    chart.Text({legend + 10, 0}, label, kMarks[i]);
    legend += TextWidth(label) + 36;
  }

  const int top = 2 * kLineHeight + 12;
  const int bottom =
      top + kRowHeight * static_cast<int>(kEnumNames<PercentileMethod>.size());
  chart.Text({0, top - kLineHeight - 2}, "sorted values", kFaint);
  const int chosen = top + kRowHeight * static_cast<int>(params.method);
  chart.Box({-4, chosen}, {kLeft + kSpan + 48, kLineHeight},
            {0.95, 0.96, 0.97});
  LabelLine axis;
  for (const double value : values) {
    const std::string label = ShortNumber(value);
    chart.Line({x_of(value), top}, {x_of(value), bottom}, {0.78, 0.8, 0.83});
    if (axis.Claim(x_of(value) - TextWidth(label) / 2, TextWidth(label) + 4))
      chart.CentredText({x_of(value), top - kLineHeight - 2}, label, kFaint);
  }

  int y = top;
  for (const auto& method : kEnumNames<PercentileMethod>) {
    ABSL_ASSIGN_OR_RETURN(
        const Tensor result,
        op.run(slice, {{"q", Value::List(levels.begin(), levels.end())},
                       {"method", method.name}}));
    ABSL_ASSIGN_OR_RETURN(const std::vector<double> landed, RealValues(result));
    if (!std::ranges::all_of(landed,
                             [](double value) { return std::isfinite(value); }))
      return Drawing();
    chart.Text({0, y}, method.name);
    LabelLine row;
    for (const double value : landed) row.Claim(x_of(value) - 6, 12);
    for (size_t i = 0; i < landed.size(); ++i) {
      const std::string label = ShortNumber(landed[i]);
      const int x = x_of(landed[i]);
      // Dots in the same place are offset, so that a little of each shows.
      const auto hidden = static_cast<int>(
          std::count(landed.begin() + i + 1, landed.end(), landed[i]));
      chart.Dot({x, y + kLineHeight / 2 - 4 * hidden}, kMarks[i]);
      if (row.Claim(x + 9, TextWidth(label)))
        chart.Text({x + 9, y}, label, kMarks[i]);
    }
    y += kRowHeight;
  }
  return chart;
}

}  // namespace headrace::figures
