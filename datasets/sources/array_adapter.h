#ifndef HEADRACE_DATASETS_SOURCES_ARRAY_ADAPTER_H_
#define HEADRACE_DATASETS_SOURCES_ARRAY_ADAPTER_H_

#include <optional>
#include <string_view>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/sources/mask_converter.h"

namespace headrace::internal {

inline bool IsCoordinates(Role role) {
  return role == Role::kBoxes || role == Role::kKeypoints;
}

// Makes arrays as users have them into a field of one role.
class ArrayAdapter {
 public:
  // `dtype` and `shape` are what the arrays have in common.
  static absl::StatusOr<ArrayAdapter> Create(FieldInfo info, DType dtype,
                                             Shape shape,
                                             const MaskOptions& masks,
                                             std::optional<AxisOrder> layout);

  const FieldInfo& info() const { return info_; }
  void set_has_alpha(std::optional<bool> value) { has_alpha_ = value; }

  // With `copies`, the sample does not depend on `array` afterwards.
  absl::Status Show(Tensor array, bool copies, SampleSlot& slot) const;

  absl::StatusOr<SampleView> ViewOf(const Tensor& array) const;

 private:
  SampleSpec NoObjects() const;

  FieldInfo info_;
  std::optional<MaskConverter> masks_;
  std::optional<AxisOrder> layout_;
  std::optional<bool> has_alpha_;
};

// What is wrong with an array is the fault of its sample.
absl::Status OfSample(const absl::Status& status, std::string_view name);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_ARRAY_ADAPTER_H_
