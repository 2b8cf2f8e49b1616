#include "headrace/datasets/transforms/steps/warp_matrix.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

namespace headrace::steps {
namespace {

// The C library's functions of a double differ between CPUs in rare last bits.
// Those of a long double do not, and rounded they are what the former nearly
// always give.
double Sine(double x) {
  return static_cast<double>(std::sin(static_cast<long double>(x)));
}
double Cosine(double x) {
  return static_cast<double>(std::cos(static_cast<long double>(x)));
}
double Tangent(double x) {
  return static_cast<double>(std::tan(static_cast<long double>(x)));
}

double Radians(double degrees) { return degrees * (std::numbers::pi / 180); }

// Python's round(x, 15), for a sine.
double To15Places(double x) {
  char text[32];
  std::from_chars(
      text,
      std::to_chars(text, text + sizeof text, x, std::chars_format::fixed, 15)
          .ptr,
      x);
  return x;
}

Xy CentreOf(int64_t height, int64_t width) {
  return {static_cast<double>(width) / 2, static_cast<double>(height) / 2};
}

Xy Map(const WarpPlan& plan, Xy point) {
  const auto& m = plan.matrix;
  return {m[0] * point[0] + m[1] * point[1] + m[2],
          m[3] * point[0] + m[4] * point[1] + m[5]};
}

// Makes the plan start from `point`, and then move on by `after`.
void MoveOrigin(WarpPlan& plan, Xy point, Xy after) {
  const Xy moved = Map(plan, point);
  plan.matrix[2] = moved[0] + after[0];
  plan.matrix[5] = moved[1] + after[1];
}

}  // namespace

double DegreesOfSlope(double slope) {
  return static_cast<double>(std::atan(static_cast<long double>(slope))) *
         (180 / std::numbers::pi);
}

WarpPlan RotationPlan(int64_t height, int64_t width, double degrees,
                      bool expand, std::optional<Xy> centre) {
  degrees = std::fmod(degrees, 360);
  if (degrees < 0) degrees += 360;
  const double cosine = To15Places(Cosine(-Radians(degrees))),
               sine = To15Places(Sine(-Radians(degrees)));
  WarpPlan plan = {.matrix = {cosine, sine, 0, -sine, cosine},
                   .height = height,
                   .width = width};
  const Xy about = centre.value_or(CentreOf(height, width));
  MoveOrigin(plan, {-about[0], -about[1]}, about);
  if (!expand) return plan;

  const auto w = static_cast<double>(width), h = static_cast<double>(height);
  const std::array corners = {Map(plan, {0, 0}), Map(plan, {w, 0}),
                              Map(plan, {w, h}), Map(plan, {0, h})};
  const auto extent = [&corners](int axis) {
    const auto [least, most] = std::ranges::minmax(
        corners, {}, [axis](const Xy& at) { return at[axis]; });
    return std::ceil(most[axis]) - std::floor(least[axis]);
  };
  // Pillow transposes for a quarter turn, and so adds no pixel for an odd side.
  const bool transposes = !centre && (degrees == 90 || degrees == 270);
  const Xy size = transposes ? Xy{h, w} : Xy{extent(0), extent(1)};
  MoveOrigin(plan, {-(size[0] - w) / 2, -(size[1] - h) / 2}, {0, 0});
  plan.width = static_cast<int64_t>(size[0]);
  plan.height = static_cast<int64_t>(size[1]);
  return plan;
}

WarpPlan AffinePlan(int64_t height, int64_t width, double degrees, Xy translate,
                    double scale, Xy shear_degrees, std::optional<Xy> centre) {
  const double turn = Radians(degrees), down = Radians(shear_degrees[1]);
  const double slope = Tangent(Radians(shear_degrees[0])),
               squeeze = Cosine(down);
  const double cosine = Cosine(turn - down), sine = Sine(turn - down);
  WarpPlan plan = {
      .matrix = {(-sine * slope / squeeze + Cosine(turn)) / scale,
                 (cosine * slope / squeeze + Sine(turn)) / scale, 0,
                 -sine / squeeze / scale, cosine / squeeze / scale},
      .height = height,
      .width = width};
  const Xy about = centre.value_or(CentreOf(height, width));
  MoveOrigin(plan, {-about[0] - translate[0], -about[1] - translate[1]}, about);
  return plan;
}

absl::StatusOr<WarpPlan> PerspectivePlan(int64_t height, int64_t width,
                                         const std::array<Xy, 4>& from,
                                         const std::array<Xy, 4>& to) {
  // Eight equations, each with its right side, solved by Gauss and Jordan's
  // method.
  using Equation = std::array<double, 9>;
  std::array<Equation, 8> rows;
  for (size_t i = 0; i < 4; ++i) {
    const auto [x, y] = to[i];
    const auto [u, v] = from[i];
    rows[2 * i] = {x, y, 1, 0, 0, 0, -u * x, -u * y, u};
    rows[2 * i + 1] = {0, 0, 0, x, y, 1, -v * x, -v * y, v};
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    std::swap(rows[i], *std::ranges::max_element(rows.begin() + i, rows.end(),
                                                 {}, [i](const Equation& row) {
                                                   return std::abs(row[i]);
                                                 }));
    if (std::abs(rows[i][i]) < 1e-9)
      return InvalidArgument("three of the points are in a line");
    for (Equation& row : rows) {
      const double times = row[i] / rows[i][i];
      for (size_t k = i; &row != &rows[i] && k < row.size(); ++k)
        row[k] -= times * rows[i][k];
    }
  }
  WarpPlan plan = {.is_perspective = true, .height = height, .width = width};
  // torchvision keeps them as float32.
  for (size_t i = 0; i < rows.size(); ++i)
    plan.matrix[i] = static_cast<float>(rows[i][8] / rows[i][i]);
  return plan;
}

}  // namespace headrace::steps
