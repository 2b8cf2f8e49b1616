#include "headrace/core/shape.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace headrace {

absl::StatusOr<int64_t> CheckedByteSize(Dims shape, int64_t element_size) {
  if (shape.size() > kMaxRank) {
    return InvalidArgument("rank ", shape.size(), " is above the limit of ",
                           kMaxRank);
  }
  int64_t bytes = element_size;
  bool empty = false;
  for (const int64_t size : shape) {
    if (size < 0)
      return InvalidArgument("shape ", FormatShape(shape),
                             " has a negative size");
    empty |= size == 0;
    if (size != 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
      return InvalidArgument("the size of shape ", FormatShape(shape),
                             " overflows 64 bits");
    }
  }
  return empty ? 0 : bytes;
}

Strides RowMajorStrides(Dims shape, int64_t element_size) {
  Strides strides(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = element_size;
    element_size *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

bool IsRowMajor(Dims shape, Dims strides, int64_t element_size) {
  bool dense = true;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 0) return true;
    dense &= shape[axis] == 1 || strides[axis] == element_size;
    element_size *= shape[axis];
  }
  return dense;
}

absl::StatusOr<int> ResolveAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    return internal::Marked(
        InvalidArgument("axis ", axis, " is outside a tensor of rank ", rank),
        internal::Mistake::kAxis);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::string FormatShape(Dims shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ","), "]");
}

}  // namespace headrace
