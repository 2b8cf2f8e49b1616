// A sample has named fields. A field's role says what steps do to it.

#ifndef HEADRACE_DATASETS_FIELD_H_
#define HEADRACE_DATASETS_FIELD_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/enum_names.h"
#include "headrace/core/param_traits.h"
#include "headrace/core/tensor.h"

namespace headrace {

// In a shape, an axis whose size differs between samples.
inline constexpr int64_t kVaries = -1;

enum class Role {
  // [C,H,W]. Every step acts on it, and it is cast to the dataset's dtype.
  kImage,
  // [H,W] or [objects,H,W], of any dtype, and of the image's size. Geometric
  // steps move it, and resize it by picking the nearest pixel.
  kMask,
  // float32 [objects,4], in pixels. Geometric steps move them.
  kBoxes,
  // float32 [objects,points,2], as x and y. Geometric steps move them, and set
  // the visibility of those that leave the image to 0.
  kKeypoints,
  // [objects,...]. An entry is dropped with its box.
  kPerObject,
  // One string, or with the shape [kVaries] any number. No step changes it.
  kText,
  // No step changes it.
  kArray,
};

constexpr auto EnumNames(Role) {
  return std::to_array<EnumName<Role>>({{Role::kImage, "image"},
                                        {Role::kMask, "mask"},
                                        {Role::kBoxes, "boxes"},
                                        {Role::kKeypoints, "keypoints"},
                                        {Role::kPerObject, "per_object"},
                                        {Role::kText, "text"},
                                        {Role::kArray, "array"}});
}

using Box = std::array<float, 4>;

// Two corners; the top left corner and the size; or the centre and the size.
enum class BoxFormat { kXyxy, kXywh, kCxcywh };

constexpr auto EnumNames(BoxFormat) {
  return std::to_array<EnumName<BoxFormat>>({{BoxFormat::kXyxy, "xyxy"},
                                             {BoxFormat::kXywh, "xywh"},
                                             {BoxFormat::kCxcywh, "cxcywh"}});
}

// Also takes torchvision's capitals.
template <>
struct ParamTraits<BoxFormat> {
  static std::string TypeName() { return "str"; }
  static std::vector<std::string_view> Choices() {
    return AllNames<BoxFormat>();
  }
  static absl::StatusOr<BoxFormat> FromValue(const Value& value);
  static Value ToValue(BoxFormat field) { return NameOf(field); }
};

using FlipPairs = std::vector<std::array<int64_t, 2>>;

struct FieldInfo {
  std::string name;
  Role role = Role::kArray;

  // The dtype and the shape are those before any step.
  DType dtype = DType::kUInt8;
  Shape shape;

  // What a mask holds where a step or a batch adds a border.
  double fill = 0;
  BoxFormat format = BoxFormat::kXyxy;
  // Entries of the second axis that each flip swaps, such as the left and right
  // eye. The keypoints' pairs also serve their visibility.
  std::vector<std::array<int64_t, 2>> flip_pairs;
  // The pairs of objects whose entry in the int64 field "labels" is a key. They
  // replace `flip_pairs`, for classes with skeletons of their own.
  std::map<int64_t, FlipPairs> flip_pairs_by_label;

  // Whether its first axis counts objects. In one sample, all such fields have
  // the same count.
  bool is_per_object() const {
    return role == Role::kBoxes || role == Role::kKeypoints ||
           role == Role::kPerObject ||
           (role == Role::kMask && shape.size() == 3);
  }

  // Whether it has values at an image's places.
  bool has_pixels() const {
    return role == Role::kImage || role == Role::kMask;
  }

  // Whether steps leave it alone.
  bool is_passive() const {
    return role == Role::kText || role == Role::kArray;
  }

  // Whether it follows an image through steps, as a mask or a box does.
  bool is_annotation() const { return role != Role::kImage && !is_passive(); }

  // Whether it marks places in an image, and so must move with the pixels.
  bool has_places() const {
    return is_annotation() && role != Role::kPerObject;
  }

  // Whether it is named as a label. DatasetInfo::label tells which field is.
  bool is_label() const { return name == "label" || name == "labels"; }

  // Whether the name is that of the keypoints' visibility, which is a
  // per-object field of [objects,points].
  bool is_visibility() const {
    return name.ends_with("visibility") || name.ends_with("visible");
  }

  bool operator==(const FieldInfo&) const = default;
};

// One field of one sample.
struct FieldValue {
  FieldInfo info;
  Tensor tensor;                   // Unless it is text.
  std::vector<std::string> texts;  // If it is.
};

// Fails on a name that is empty or repeated, and on a dtype or shape that does
// not suit the role.
absl::Status CheckFields(absl::Span<const FieldInfo> fields);

// Fails unless a sample's dtype and shape suit the field's role.
absl::Status CheckField(const FieldInfo& field, DType dtype, Dims shape);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_FIELD_H_
