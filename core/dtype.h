// The 15 element types, and the process's default dtype.

#ifndef HEADRACE_CORE_DTYPE_H_
#define HEADRACE_CORE_DTYPE_H_

#include <array>
#include <complex>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "headrace/core/enum_names.h"
#include "headrace/core/half.h"
#include "headrace/core/status.h"

namespace headrace {

// The values are MXNet's codes, and never change.
enum class DType : int8_t {
  kFloat32 = 0,
  kFloat64 = 1,
  kFloat16 = 2,
  kUInt8 = 3,
  kInt32 = 4,
  kInt8 = 5,
  kInt64 = 6,
  kBool = 7,
  kInt16 = 8,
  kUInt16 = 9,
  kUInt32 = 10,
  kUInt64 = 11,
  kBFloat16 = 12,
  kComplex64 = 13,
  kComplex128 = 14,
};

enum class DTypeKind : int8_t { kBool, kSigned, kUnsigned, kFloat, kComplex };

struct DTypeInfo {
  DType value;
  std::string_view name;  // As NumPy spells it.
  DTypeKind kind;
  int size;  // In bytes.
};

// Indexed by code.
inline constexpr auto kDTypes = std::to_array<DTypeInfo>({
    {DType::kFloat32, "float32", DTypeKind::kFloat, 4},
    {DType::kFloat64, "float64", DTypeKind::kFloat, 8},
    {DType::kFloat16, "float16", DTypeKind::kFloat, 2},
    {DType::kUInt8, "uint8", DTypeKind::kUnsigned, 1},
    {DType::kInt32, "int32", DTypeKind::kSigned, 4},
    {DType::kInt8, "int8", DTypeKind::kSigned, 1},
    {DType::kInt64, "int64", DTypeKind::kSigned, 8},
    {DType::kBool, "bool", DTypeKind::kBool, 1},
    {DType::kInt16, "int16", DTypeKind::kSigned, 2},
    {DType::kUInt16, "uint16", DTypeKind::kUnsigned, 2},
    {DType::kUInt32, "uint32", DTypeKind::kUnsigned, 4},
    {DType::kUInt64, "uint64", DTypeKind::kUnsigned, 8},
    {DType::kBFloat16, "bfloat16", DTypeKind::kFloat, 2},
    {DType::kComplex64, "complex64", DTypeKind::kComplex, 8},
    {DType::kComplex128, "complex128", DTypeKind::kComplex, 16},
});

// Makes NameOf(dtype) and ParseEnum<DType>(name) work.
constexpr auto EnumNames(DType) { return kDTypes; }

// An unknown code is an error that lists the known ones.
absl::StatusOr<DType> DTypeFromCode(int code);

constexpr int SizeOf(DType dtype) {
  return kDTypes[static_cast<size_t>(dtype)].size;
}
constexpr DTypeKind KindOf(DType dtype) {
  return kDTypes[static_cast<size_t>(dtype)].kind;
}
constexpr bool IsFloat(DType dtype) {
  return KindOf(dtype) == DTypeKind::kFloat;
}
constexpr bool IsComplex(DType dtype) {
  return KindOf(dtype) == DTypeKind::kComplex;
}
constexpr bool IsInteger(DType dtype) {
  return KindOf(dtype) == DTypeKind::kSigned ||
         KindOf(dtype) == DTypeKind::kUnsigned;
}

namespace internal {

// The C++ type of each code.
using ElementTypes =
    std::tuple<float, double, Float16, uint8_t, int32_t, int8_t, int64_t, bool,
               int16_t, uint16_t, uint32_t, uint64_t, BFloat16,
               std::complex<float>, std::complex<double>>;

template <class T, size_t kCode = 0>
consteval DType FindDType() {
  if constexpr (std::is_same_v<T, std::tuple_element_t<kCode, ElementTypes>>) {
    return static_cast<DType>(kCode);
  } else {
    return FindDType<T, kCode + 1>();
  }
}

}  // namespace internal

template <class T>
inline constexpr DType kDTypeOf = internal::FindDType<std::remove_cv_t<T>>();

// Returns `visit(T{})`, for the C++ type T of `dtype`.
template <size_t kCode = 0, class Visitor>
decltype(auto) VisitDType(DType dtype, Visitor&& visit) {
  if constexpr (kCode + 1 < kDTypes.size()) {
    if (static_cast<size_t>(dtype) != kCode)
      return VisitDType<kCode + 1>(dtype, visit);
  }
  return visit(std::tuple_element_t<kCode, internal::ElementTypes>{});
}

// The dtype that a dataset gives unless told otherwise: float32 at first. A
// dataset reads it once, when it is made. Only the four float dtypes may be
// set.
DType DefaultDType();
absl::Status SetDefaultDType(DType dtype);

}  // namespace headrace

#endif  // HEADRACE_CORE_DTYPE_H_
