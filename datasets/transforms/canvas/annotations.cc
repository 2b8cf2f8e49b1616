#include "headrace/datasets/transforms/canvas/annotations.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "headrace/datasets/transforms/canvas/mask_stack.h"

namespace headrace::internal {
namespace {

// The plane's floats in groups of `Item`, to change in place.
template <class Item>
absl::StatusOr<absl::Span<Item>> EditAs(Plane& plane) {
  if (!plane.has_pixels()) return absl::Span<Item>();
  ABSL_ASSIGN_OR_RETURN(std::byte * data, plane.Edit());
  return absl::MakeSpan(reinterpret_cast<Item*>(data),
                        plane.spec().byte_size() / sizeof(Item));
}

// `labels` is empty, or has an entry for each object.
absl::Status SwapPairs(const FieldInfo& info, absl::Span<const int64_t> labels,
                       Plane& plane) {
  const SampleSpec spec = plane.spec();
  if (!plane.has_pixels() || spec.size() == 0) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(std::byte * object, plane.Edit());
  const int64_t bytes = spec.byte_size() / spec.dims[0] / spec.dims[1];
  const auto& by_label = info.flip_pairs_by_label;
  for (int64_t i = 0; i < spec.dims[0]; ++i, object += spec.dims[1] * bytes) {
    const auto own = labels.empty() ? by_label.end() : by_label.find(labels[i]);
    for (const auto& [a, b] :
         own == by_label.end() ? info.flip_pairs : own->second) {
      if (a == b) continue;
      std::swap_ranges(object + a * bytes, object + (a + 1) * bytes,
                       object + b * bytes);
    }
  }
  return absl::OkStatus();
}

bool HasPairs(const FieldInfo& info) {
  return !info.flip_pairs.empty() || !info.flip_pairs_by_label.empty();
}

}  // namespace

absl::Status CheckBorder(Border border, const FieldInfo& field) {
  if (border == Border::kConstant ||
      (field.role != Role::kBoxes && field.role != Role::kKeypoints))
    return absl::OkStatus();
  return Marked(
      InvalidArgument("padding_mode=", NameOf(border),
                      " repeats objects, which the field ", Quoted(field.name),
                      " would lack; use constant"),
      Mistake::kField);
}

absl::Status CannotFollow(const FieldInfo& field, bool may_keep_places) {
  return Marked(
      InvalidArgument("it writes pixels by itself, so the field ",
                      Quoted(field.name), " cannot follow it",
                      may_keep_places
                          ? ". A step that moves no pixel can say so: with "
                            "moves_pixels=False, or in C++ with kMovesPixels"
                          : ""),
      Mistake::kField);
}

void Annotations::Add(const FieldInfo& info, Plane& plane) {
  fields_.push_back(
      {&info, &plane, info.format,
       info.role == Role::kMask ? MaskStack::For(plane) : nullptr});
}

// `change` may run long after this call, so it must capture by value.
template <class Change>
absl::Status Annotations::ForMasks(const Change& change) {
  for (const Field& field : fields_) {
    if (field.info->role != Role::kMask) continue;
    const auto step = [change, fill = field.info->fill](Plane& mask) {
      return change(mask, fill);
    };
    ABSL_RETURN_IF_ERROR(field.stack ? field.stack->Record(step)
                                     : step(*field.plane));
  }
  return absl::OkStatus();
}

absl::Status Annotations::ForBoxes(
    absl::FunctionRef<void(Box&, BoxFormat)> change) {
  for (const Field& field : fields_) {
    if (field.info->role != Role::kBoxes) continue;
    ABSL_ASSIGN_OR_RETURN(const auto boxes, EditAs<Box>(*field.plane));
    for (Box& box : boxes) change(box, field.format);
  }
  return absl::OkStatus();
}

absl::Status Annotations::ForPoints(absl::FunctionRef<void(Point&)> change) {
  for (const Field& field : fields_) {
    if (field.info->role != Role::kKeypoints) continue;
    ABSL_ASSIGN_OR_RETURN(const auto points, EditAs<Point>(*field.plane));
    for (Point& point : points) change(point);
  }
  return absl::OkStatus();
}

const FieldInfo* Annotations::FirstPlaced() const {
  for (const Field& field : fields_) {
    if (field.info->has_places()) return field.info;
  }
  return nullptr;
}

// Among several sets of points, "hand_visibility" belongs to "hand_keypoints".
const Annotations::Field* Annotations::KeypointsOf(const Field& field) const {
  const SampleSpec& flags = field.plane->spec();
  if (field.info->role != Role::kPerObject || flags.rank < 2 ||
      !field.info->is_visibility())
    return nullptr;
  const Field* best = nullptr;
  ptrdiff_t most_shared = -1;
  for (const Field& points : fields_) {
    const SampleSpec& spec = points.plane->spec();
    if (points.info->role != Role::kKeypoints ||
        spec.dims[1] != flags.dims[1] || spec.size() != 2 * flags.size())
      continue;
    const std::string& name = points.info->name;
    const ptrdiff_t shared =
        std::ranges::mismatch(name, field.info->name).in1 - name.begin();
    if (shared <= most_shared) continue;
    best = &points;
    most_shared = shared;
  }
  return best;
}

absl::Status Annotations::HidePointsOutside(Size image) {
  for (const Field& field : fields_) {
    const Field* keypoints = KeypointsOf(field);
    if (keypoints == nullptr || !field.plane->has_pixels()) continue;
    ABSL_ASSIGN_OR_RETURN(const auto points, EditAs<Point>(*keypoints->plane));
    ABSL_ASSIGN_OR_RETURN(std::byte* const flags, field.plane->Edit());
    const int size = SizeOf(field.plane->spec().dtype);
    for (size_t i = 0; i < points.size(); ++i) {
      const auto [x, y] = points[i];
      const bool is_inside = x >= 0 && x < static_cast<float>(image.width) &&
                             y >= 0 && y < static_cast<float>(image.height);
      if (!is_inside) std::memset(flags + i * size, 0, size);
    }
  }
  return absl::OkStatus();
}

absl::Status Annotations::SwapSides() {
  for (const Field& field : fields_) {
    const Field* owner = HasPairs(*field.info) ? &field : KeypointsOf(field);
    if (owner == nullptr || !HasPairs(*owner->info)) continue;
    absl::Span<const int64_t> labels;
    for (const Field& other : fields_) {
      const SampleSpec& spec = other.plane->spec();
      if (owner->info->flip_pairs_by_label.empty() ||
          other.info->name != "labels" || spec.dtype != DType::kInt64 ||
          spec.rank != 1)
        continue;
      ABSL_ASSIGN_OR_RETURN(labels, EditAs<int64_t>(*other.plane));
    }
    ABSL_RETURN_IF_ERROR(SwapPairs(*owner->info, labels, *field.plane));
  }
  return absl::OkStatus();
}

absl::Status Annotations::Shift(int64_t right, int64_t down, Size result) {
  const Point by = {static_cast<float>(right), static_cast<float>(down)};
  const Point limit = {static_cast<float>(result.width),
                       static_cast<float>(result.height)};
  ABSL_RETURN_IF_ERROR(ForBoxes([&](Box& box, BoxFormat format) {
    for (int i = 0; i < (format == BoxFormat::kXyxy ? 4 : 2); ++i)
      box[i] += by[i % 2];
    box = ToCorners(box, format);
    for (int i = 0; i < 4; ++i) box[i] = std::clamp(box[i], 0.0f, limit[i % 2]);
    box = FromCorners(box, format);
  }));
  return ForPoints(
      [&](Point& point) { point = {point[0] + by[0], point[1] + by[1]}; });
}

absl::Status Annotations::Crop(const Region& region) {
  ABSL_RETURN_IF_ERROR(ForMasks(
      [=](Plane& mask, double fill) { return mask.Crop(region, {fill}); }));
  const Size result = {region.height, region.width};
  ABSL_RETURN_IF_ERROR(Shift(-region.left, -region.top, result));
  return HidePointsOutside(result);
}

absl::Status Annotations::Pad(const Margins& margins, Border border,
                              Size padded) {
  for (const Field& field : fields_)
    ABSL_RETURN_IF_ERROR(CheckBorder(border, *field.info));
  ABSL_RETURN_IF_ERROR(ForMasks([=](Plane& mask, double fill) {
    return mask.Pad(margins, border, {fill});
  }));
  return Shift(margins.left, margins.top, padded);
}

absl::Status Annotations::Flip(bool horizontally, Size size) {
  const int axis = horizontally ? 0 : 1;
  const auto side = static_cast<float>(horizontally ? size.width : size.height);
  ABSL_RETURN_IF_ERROR(ForMasks([=](Plane& mask, double) {
    return horizontally ? mask.FlipHorizontally() : mask.FlipVertically();
  }));
  ABSL_RETURN_IF_ERROR(ForBoxes([&](Box& box, BoxFormat format) {
    const float start = box[axis], end = box[axis + 2];
    if (format == BoxFormat::kXyxy) box[axis + 2] = side - start;
    box[axis] = side - (format == BoxFormat::kXyxy   ? end
                        : format == BoxFormat::kXywh ? start + end
                                                     : start);
  }));
  // A keypoint is a pixel's number, and a box's corner is a pixel's edge.
  ABSL_RETURN_IF_ERROR(
      ForPoints([&](Point& point) { point[axis] = side - 1 - point[axis]; }));
  return SwapSides();
}

absl::Status Annotations::Resize(Size from, Size to,
                                 const ResizeFilter& filter) {
  const auto ratio = [](int64_t after, int64_t before) {
    return static_cast<float>(static_cast<double>(after) /
                              static_cast<double>(before));
  };
  const Point by = {ratio(to.width, from.width), ratio(to.height, from.height)};
  ABSL_RETURN_IF_ERROR(ForMasks([=](Plane& mask, double) {
    return mask.ResizeMask(to.height, to.width, filter);
  }));
  ABSL_RETURN_IF_ERROR(ForBoxes([&](Box& box, BoxFormat) {
    for (int i = 0; i < 4; ++i) box[i] *= by[i % 2];
  }));
  return ForPoints(
      [&](Point& point) { point = {point[0] * by[0], point[1] * by[1]}; });
}

absl::Status Annotations::Warp(const WarpPlan& plan, Size from,
                               bool to_corner) {
  WarpPlan picking = plan;
  picking.interpolation = Interpolation::kNearest;
  picking.alpha = false;
  ABSL_RETURN_IF_ERROR(ForMasks(
      [=](Plane& mask, double fill) { return mask.Warp(picking, {fill}); }));

  // The plan maps the result to the image, so points go by its inverse: here
  // its adjugate, whose scale cancels.
  const auto [a, b, c, d, e, f, g, h] = plan.matrix;
  const std::array<double, 9> inverse = {
      e - f * h,     c * h - b,     b * f - c * e, f * g - d,    a - c * g,
      c * d - a * f, d * h - e * g, b * g - a * h, a * e - b * d};
  std::array<double, 2> origin = {};
  const auto move = [&](double x, double y) {
    const auto row = [&](int i) {
      return inverse[i] * x + inverse[i + 1] * y + inverse[i + 2];
    };
    return std::array{row(0) / row(6) - origin[0], row(3) / row(6) - origin[1]};
  };
  const auto bounds = [&](const Box& box) {
    std::array<double, 4> moved = {HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (const int corner : {0, 1, 2, 3}) {
      const auto [x, y] = move(box[corner & 2], box[1 + 2 * (corner & 1)]);
      moved = {std::min(moved[0], x), std::min(moved[1], y),
               std::max(moved[2], x), std::max(moved[3], y)};
    }
    return moved;
  };
  if (to_corner) {
    const auto image = bounds({0, 0, static_cast<float>(from.width),
                               static_cast<float>(from.height)});
    origin = {image[0], image[1]};
  }
  ABSL_RETURN_IF_ERROR(ForBoxes([&](Box& box, BoxFormat format) {
    const std::array<double, 4> moved = bounds(ToCorners(box, format));
    for (int i = 0; i < 4; ++i) {
      box[i] = static_cast<float>(std::clamp(
          moved[i], 0.0,
          static_cast<double>(i % 2 == 0 ? plan.width : plan.height)));
    }
    box = FromCorners(box, format);
  }));
  ABSL_RETURN_IF_ERROR(ForPoints([&](Point& point) {
    const auto [x, y] = move(point[0], point[1]);
    point = {static_cast<float>(x), static_cast<float>(y)};
  }));
  // A warp mirrors the image where its Jacobian is negative: here at the
  // centre.
  const double determinant = a * inverse[0] + b * inverse[3] + c * inverse[6];
  const double depth = 1 + (g * static_cast<double>(plan.width) +
                            h * static_cast<double>(plan.height)) /
                               2;
  if (determinant * depth < 0) ABSL_RETURN_IF_ERROR(SwapSides());
  return HidePointsOutside({plan.height, plan.width});
}

bool Annotations::has_boxes() const {
  return std::ranges::any_of(fields_, [](const Field& field) {
    return field.info->role == Role::kBoxes;
  });
}

absl::StatusOr<std::vector<Box>> Annotations::Corners() {
  std::vector<Box> corners;
  for (const Field& field : fields_) {
    if (field.info->role != Role::kBoxes) continue;
    ABSL_ASSIGN_OR_RETURN(const auto boxes, EditAs<Box>(*field.plane));
    for (const Box& box : boxes)
      corners.push_back(ToCorners(box, field.format));
    break;
  }
  return corners;
}

absl::Status Annotations::KeepObjects(absl::Span<const int64_t> objects) {
  for (const Field& field : fields_) {
    if (!field.info->is_per_object() || !field.plane->has_pixels()) continue;
    const int64_t count = field.plane->spec().dims[0];
    if (std::ranges::adjacent_find(objects, std::greater_equal()) !=
            objects.end() ||
        (!objects.empty() && (objects.front() < 0 || objects.back() >= count)))
      return InvalidArgument("the objects to keep must ascend, within ", count);
    ABSL_RETURN_IF_ERROR(field.stack ? field.stack->Keep(objects)
                                     : field.plane->Keep(objects));
  }
  return absl::OkStatus();
}

absl::Status Annotations::EmptyBoxes(absl::Span<const int64_t> objects) {
  for (const Field& field : fields_) {
    if (field.info->role != Role::kBoxes) continue;
    ABSL_ASSIGN_OR_RETURN(const auto boxes, EditAs<Box>(*field.plane));
    for (const int64_t object : objects) {
      if (object < 0 || object >= std::ssize(boxes))
        return InvalidArgument("there is no box ", object);
      boxes[object] = {};
    }
  }
  return absl::OkStatus();
}

absl::Status Annotations::ConvertBoxes(BoxFormat format) {
  ABSL_RETURN_IF_ERROR(ForBoxes([format](Box& box, BoxFormat from) {
    if (from != format) box = FromCorners(ToCorners(box, from), format);
  }));
  for (Field& field : fields_) {
    if (field.info->role == Role::kBoxes) field.format = format;
  }
  return absl::OkStatus();
}

BoxFormat Annotations::FormatOf(const Plane& plane) const {
  const auto found = std::ranges::find(fields_, &plane, &Field::plane);
  return found == fields_.end() ? BoxFormat::kXyxy : found->format;
}

}  // namespace headrace::internal
