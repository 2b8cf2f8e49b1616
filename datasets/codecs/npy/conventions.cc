#include "headrace/datasets/codecs/npy/conventions.h"

#include <algorithm>

namespace headrace {

std::string NumPyCode(DType dtype) {
  // Indexed by DTypeKind.
  constexpr std::string_view kLetters = "biufc";
  if (dtype == DType::kBFloat16) return "V2";
  return absl::StrCat(kLetters.substr(static_cast<int>(KindOf(dtype)), 1),
                      SizeOf(dtype));
}

std::optional<DType> FromNumPyCode(std::string_view code) {
  for (const DTypeInfo& info : kDTypes) {
    if (info.value != DType::kBFloat16 && code == NumPyCode(info.value))
      return info.value;
  }
  return std::nullopt;
}

Strides ColumnMajorStrides(Dims shape, DType dtype) {
  Strides strides =
      RowMajorStrides(Shape(shape.rbegin(), shape.rend()), SizeOf(dtype));
  std::ranges::reverse(strides);
  return strides;
}

}  // namespace headrace
