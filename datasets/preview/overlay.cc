#include "headrace/datasets/preview/overlay.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "headrace/datasets/transforms/canvas/box.h"
#include "headrace/kernels/cast/cast.h"

namespace headrace::internal {
namespace {

using Colour = std::array<uint8_t, 3>;

// Hues a golden angle apart, so that neighbouring numbers differ most.
Colour ColourOf(double number) {
  const double hue = 6 * std::fmod(std::abs(number) * 0.61803398875, 1.0);
  Colour colour;
  for (int c = 0; c < 3; ++c) {
    const double away = std::abs(std::fmod(hue + 6 - 2 * c, 6.0) - 3);
    colour[c] = static_cast<uint8_t>(30 + 225 * std::clamp(away - 1, 0.0, 1.0));
  }
  return colour;
}

uint8_t* PixelAt(const Cell& cell, int64_t y, int64_t x) {
  return cell.corner + y * cell.row_bytes + 3 * x;
}

// The part of it that is in the cell. The ends are included.
void FillRectangle(const Cell& cell, double left, double top, double right,
                   double bottom, Colour colour) {
  if (!(left <= right && top <= bottom)) return;
  const auto within = [](double at, int64_t size) {
    return static_cast<int64_t>(std::clamp(at, 0.0, static_cast<double>(size)));
  };
  for (int64_t y = within(top, cell.height);
       y < within(bottom + 1, cell.height); ++y) {
    for (int64_t x = within(left, cell.width);
         x < within(right + 1, cell.width); ++x)
      std::ranges::copy(colour, PixelAt(cell, y, x));
  }
}

// `object` is negative for a mask of ids.
absl::Status Tint(const Tensor& mask, int64_t object, const Cell& cell) {
  const int64_t height = cell.height / cell.zoom,
                width = cell.width / cell.zoom;
  if ((mask.shape()[0] + cell.step - 1) / cell.step != height ||
      (mask.shape()[1] + cell.step - 1) / cell.step != width)
    return absl::OkStatus();  // It is another image's.
  ABSL_ASSIGN_OR_RETURN(
      const Tensor thinned,
      Cast(mask.View({height, width}, {mask.strides()[0] * cell.step,
                                       mask.strides()[1] * cell.step}),
           {DType::kFloat64}));
  const absl::Span<const double> ids = thinned.values<double>();
  for (int64_t y = 0; y < cell.height; ++y) {
    for (int64_t x = 0; x < cell.width; ++x) {
      const double id = ids[y / cell.zoom * width + x / cell.zoom];
      if (id == 0 || !std::isfinite(id)) continue;
      const Colour colour =
          ColourOf(object < 0 ? id : static_cast<double>(object));
      uint8_t* pixel = PixelAt(cell, y, x);
      for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] + colour[c]) / 2;
    }
  }
  return absl::OkStatus();
}

double ScaleOf(const Cell& cell) {
  return static_cast<double>(cell.zoom) / static_cast<double>(cell.step);
}

void Outline(const Box& box, Colour colour, const Cell& cell) {
  const double scale = ScaleOf(cell);
  const double left = box[0] * scale, top = box[1] * scale,
               right = std::max(box[2] * scale - 1, left),
               bottom = std::max(box[3] * scale - 1, top);
  FillRectangle(cell, left, top, right, top, colour);
  FillRectangle(cell, left, bottom, right, bottom, colour);
  FillRectangle(cell, left, top, left, bottom, colour);
  FillRectangle(cell, right, top, right, bottom, colour);
}

// Leaves out the points whose entry in a field named "visibility" is 0.
absl::Status Dot(absl::Span<const float> xy, int64_t points,
                 absl::Span<const FieldValue> fields, const Cell& cell) {
  Tensor visibility;
  for (const FieldValue& field : fields) {
    if (field.info.name != "visibility" ||
        field.tensor.size() * 2 != std::ssize(xy))
      continue;
    ABSL_ASSIGN_OR_RETURN(visibility, Cast(field.tensor, {DType::kFloat32}));
  }
  for (int64_t i = 0; i < std::ssize(xy) / 2; ++i) {
    if (visibility.size() != 0 && visibility.values<float>()[i] == 0) continue;
    const double x = xy[2 * i] * ScaleOf(cell),
                 y = xy[2 * i + 1] * ScaleOf(cell);
    const int64_t object = i / points;
    FillRectangle(cell, x - 2, y - 2, x + 2, y + 2, {255, 255, 255});
    FillRectangle(cell, x - 1, y - 1, x + 1, y + 1,
                  ColourOf(static_cast<double>(object)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status DrawAnnotations(absl::Span<const FieldValue> fields,
                             const Cell& cell) {
  for (const Role role : {Role::kMask, Role::kBoxes, Role::kKeypoints}) {
    for (const auto& [info, tensor, texts] : fields) {
      if (info.role != role) continue;
      ABSL_RETURN_IF_ERROR(CheckField(info, tensor.dtype(), tensor.shape()));
      if (role == Role::kMask) {
        if (tensor.rank() == 2) ABSL_RETURN_IF_ERROR(Tint(tensor, -1, cell));
        for (int64_t i = 0; tensor.rank() == 3 && i < tensor.shape()[0]; ++i)
          ABSL_RETURN_IF_ERROR(Tint(tensor.Row(i), i, cell));
        continue;
      }
      ABSL_ASSIGN_OR_RETURN(const Tensor packed,
                            Cast(tensor, {DType::kFloat32}));
      const absl::Span<const float> xy = packed.values<float>();
      if (role == Role::kKeypoints)
        ABSL_RETURN_IF_ERROR(Dot(xy, tensor.shape()[1], fields, cell));
      for (int64_t i = 0; role == Role::kBoxes && i < tensor.shape()[0]; ++i) {
        const Box box = {xy[4 * i], xy[4 * i + 1], xy[4 * i + 2],
                         xy[4 * i + 3]};
        Outline(ToCorners(box, info.format), ColourOf(static_cast<double>(i)),
                cell);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace headrace::internal
