#include "headrace/tools/cli/figures/cells.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "absl/strings/str_format.h"
#include "headrace/core/value.h"

namespace headrace::figures {
namespace {

constexpr int kCellHeight = 24;
constexpr int kCellGap = 2;
constexpr int kBlockGap = 8;

void AppendLabels(const Value& value, std::vector<std::string>& labels) {
  if (const auto* list = value.get<Value::List>()) {
    for (const Value& item : *list) AppendLabels(item, labels);
  } else if (const auto* real = value.get<double>()) {
    labels.push_back(ShortNumber(*real));
  } else if (const auto* z = value.get<std::complex<double>>()) {
    labels.push_back(absl::StrFormat("%.3g%+.3gj", z->real(), z->imag()));
  } else {
    labels.push_back(FormatValue(value));
  }
}

// How far apart the entries of each axis are drawn.
std::vector<Point> AxisSteps(Dims shape, Point cell) {
  std::vector<Point> steps(shape.size());
  Point extent = cell;
  int gap = kCellGap;
  for (size_t depth = 0; depth < shape.size(); ++depth) {
    const size_t axis = shape.size() - 1 - depth;
    if (shape[axis] == 1) continue;
    if (depth >= 2) gap += kBlockGap;
    int Point::* const along =
        depth == 0 || (depth > 2 && depth % 2 == 1) ? &Point::x : &Point::y;
    steps[axis].*along = extent.*along + gap;
    extent.*along += steps[axis].*along * static_cast<int>(shape[axis] - 1);
  }
  return steps;
}

}  // namespace

Colour ColourOf(int64_t index, int64_t count) {
  // In sixths of the colour wheel.
  const double hue = 4.8 * static_cast<double>(index) /
                     static_cast<double>(std::max<int64_t>(count - 1, 1));
  const auto channel = [&](double offset) {
    const double turn = std::fmod(offset + hue, 6);
    return 0.99 - 0.39 * std::clamp(std::min(turn, 4 - turn), 0.0, 1.0);
  };
  return {channel(5), channel(3), channel(1)};
}

std::string ShortNumber(double value) {
  if (std::isnan(value)) return "nan";
  return std::abs(value) >= 1e3 && std::abs(value) < 1e6
             ? absl::StrFormat("%.0f", value)
             : absl::StrFormat("%.4g", value);
}

Drawing DrawCells(std::string_view caption, const Tensor& tensor,
                  absl::Span<const CellStyle> styles) {
  Drawing drawing;
  drawing.Text({0, 0}, caption);
  drawing.Text({0, kLineHeight - 2}, Describe(tensor), kFaint);
  constexpr int kTop = 2 * kLineHeight + 2;
  if (tensor.size() == 0) {
    drawing.Text({0, kTop}, "no elements");
    return drawing;
  }

  std::vector<std::string> labels;
  AppendLabels(ToNestedLists(tensor), labels);
  Point cell = {kCellHeight, kCellHeight};
  for (const std::string& label : labels)
    cell.x = std::max(cell.x, TextWidth(label) + 10);
  const std::vector<Point> steps = AxisSteps(tensor.shape(), cell);
  for (size_t i = 0; i < labels.size(); ++i) {
    Point corner = {0, kTop};
    auto rest = static_cast<int64_t>(i);
    for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
      const auto index = static_cast<int>(rest % tensor.shape()[axis]);
      rest /= tensor.shape()[axis];
      corner = {corner.x + index * steps[axis].x,
                corner.y + index * steps[axis].y};
    }
    drawing.Box(corner, cell, styles[i].fill, styles[i].dashed);
    drawing.CentredText(
        {corner.x + cell.x / 2, corner.y + (cell.y - kLineHeight) / 2},
        labels[i]);
  }
  return drawing;
}

}  // namespace headrace::figures
