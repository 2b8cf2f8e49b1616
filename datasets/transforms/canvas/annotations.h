#ifndef HEADRACE_DATASETS_TRANSFORMS_CANVAS_ANNOTATIONS_H_
#define HEADRACE_DATASETS_TRANSFORMS_CANVAS_ANNOTATIONS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/datasets/field.h"
#include "headrace/datasets/transforms/canvas/box.h"
#include "headrace/datasets/transforms/canvas/plane.h"

namespace headrace::internal {

class MaskStack;

// Fails if a border of this kind would repeat objects that `field` lists.
absl::Status CheckBorder(Border border, const FieldInfo& field);

// The error for a step that writes pixels by itself, which `field` cannot
// follow.
absl::Status CannotFollow(const FieldInfo& field, bool may_keep_places);

// The fields that follow an image: masks, boxes, keypoints and per-object
// values. Each method does to them what the Plane's method of its name does to
// the image. Boxes and keypoints move as in torchvision v2: a crop or a
// pad clamps boxes to the image, and nothing clamps keypoints. A keypoint
// that a crop or a warp puts outside the image gets the visibility 0.
class Annotations {
 public:
  struct Size {
    int64_t height, width;
  };

  void Clear() { fields_.clear(); }
  bool empty() const { return fields_.empty(); }
  void Add(const FieldInfo& info, Plane& plane);

  // The first field that has places in the image, or null.
  const FieldInfo* FirstPlaced() const;

  absl::Status Crop(const Region& region);
  absl::Status Pad(const Margins& margins, Border border, Size padded);
  absl::Status Flip(bool horizontally, Size size);
  absl::Status Resize(Size from, Size to, const ResizeFilter& filter);

  absl::Status Warp(const WarpPlan& plan, Size from, bool to_corner);

  // Canvas documents these methods.
  bool has_boxes() const;
  absl::StatusOr<std::vector<Box>> Corners();
  absl::Status KeepObjects(absl::Span<const int64_t> objects);
  absl::Status EmptyBoxes(absl::Span<const int64_t> objects);
  absl::Status ConvertBoxes(BoxFormat format);

  // The format that the boxes in `plane` have now.
  BoxFormat FormatOf(const Plane& plane) const;

 private:
  using Point = std::array<float, 2>;

  struct Field {
    const FieldInfo* info;
    Plane* plane;
    BoxFormat format;
    std::shared_ptr<MaskStack> stack;  // Null unless the masks are many.
  };

  // Each skips the fields of other roles.
  template <class Change>
  absl::Status ForMasks(const Change& change);
  absl::Status ForBoxes(absl::FunctionRef<void(Box&, BoxFormat)> change);
  absl::Status ForPoints(absl::FunctionRef<void(Point&)> change);

  absl::Status Shift(int64_t right, int64_t down, Size result);
  absl::Status SwapSides();
  absl::Status HidePointsOutside(Size image);

  // The keypoints whose visibility `field` is, or null.
  const Field* KeypointsOf(const Field& field) const;

  std::vector<Field> fields_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_TRANSFORMS_CANVAS_ANNOTATIONS_H_
