// How each C++ type of a parameter converts to and from a Value. Specialise
// ParamTraits to add a type:
//
//   static std::string TypeName();  // As a Python annotation: "list[int]".
//   static absl::StatusOr<T> FromValue(const Value& value);
//   static Value ToValue(const T& field);
//   static std::vector<std::string_view> Choices();  // Optional.

#ifndef HEADRACE_CORE_PARAM_TRAITS_H_
#define HEADRACE_CORE_PARAM_TRAITS_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/enum_names.h"
#include "headrace/core/status.h"
#include "headrace/core/value.h"

namespace headrace {

template <class T>
struct ParamTraits;

namespace internal {

// A longer list of numbers is passed as an array: as Values it would take over
// ten times the memory.
inline constexpr size_t kLongestList = 1 << 16;

// The error "expected WHAT, found VALUE".
absl::Status WrongType(std::string_view what, const Value& value);

// Each conversion also accepts an array of rank 0.
absl::StatusOr<bool> ToBool(const Value& value);
absl::StatusOr<int64_t> ToInt(const Value& value, int64_t lowest,
                              int64_t highest);
absl::StatusOr<uint64_t> ToUInt64(const Value& value);
absl::StatusOr<double> ToDouble(const Value& value);

// Visits the items of a list or an array, or else the value itself, until the
// first failure.
absl::Status ForEachItem(const Value& value,
                         absl::FunctionRef<absl::Status(const Value&)> visit);

}  // namespace internal

template <>
struct ParamTraits<bool> {
  static std::string TypeName() { return "bool"; }
  static absl::StatusOr<bool> FromValue(const Value& value) {
    return internal::ToBool(value);
  }
  static Value ToValue(bool field) { return field; }
};

template <std::signed_integral T>
struct ParamTraits<T> {
  static std::string TypeName() { return "int"; }
  static absl::StatusOr<T> FromValue(const Value& value) {
    return internal::ToInt(value, std::numeric_limits<T>::min(),
                           std::numeric_limits<T>::max());
  }
  static Value ToValue(T field) { return field; }
};

template <>
struct ParamTraits<uint64_t> {
  static std::string TypeName() { return "int"; }
  static absl::StatusOr<uint64_t> FromValue(const Value& value) {
    return internal::ToUInt64(value);
  }
  static Value ToValue(uint64_t field) { return field; }
};

template <>
struct ParamTraits<double> {
  static std::string TypeName() { return "float"; }
  static absl::StatusOr<double> FromValue(const Value& value) {
    return internal::ToDouble(value);
  }
  static Value ToValue(double field) { return field; }
};

template <>
struct ParamTraits<std::string> {
  static std::string TypeName() { return "str"; }
  static absl::StatusOr<std::string> FromValue(const Value& value) {
    if (const auto* text = value.get<std::string>()) return *text;
    return internal::WrongType("a string", value);
  }
  static Value ToValue(const std::string& field) { return field; }
};

template <NamedEnum E>
struct ParamTraits<E> {
  static std::string TypeName() {
    return std::is_same_v<E, DType> ? "dtype" : "str";
  }
  static std::vector<std::string_view> Choices() { return AllNames<E>(); }
  static absl::StatusOr<E> FromValue(const Value& value) {
    const auto* name = value.get<std::string>();
    return name != nullptr ? ParseEnum<E>(*name)
                           : ParseEnum<E>(DescribeValue(value));
  }
  static Value ToValue(E field) { return NameOf(field); }
};

template <class T>
struct ParamTraits<std::optional<T>> : ParamTraits<T> {
  static std::string TypeName() {
    return absl::StrCat(ParamTraits<T>::TypeName(), " | None");
  }
  static absl::StatusOr<std::optional<T>> FromValue(const Value& value) {
    if (value.is_none()) return std::optional<T>();
    ABSL_ASSIGN_OR_RETURN(T field, ParamTraits<T>::FromValue(value));
    return std::optional<T>(std::move(field));
  }
  static Value ToValue(const std::optional<T>& field) {
    return field ? ParamTraits<T>::ToValue(*field) : Value();
  }
};

// A lone value counts as a list of one.
template <class T>
struct ParamTraits<std::vector<T>> {
  static std::string TypeName() {
    const std::string item = ParamTraits<T>::TypeName();
    return absl::StrCat(item, " | list[", item, "]");
  }
  static absl::StatusOr<std::vector<T>> FromValue(const Value& value) {
    std::vector<T> field;
    if (const auto* list = value.get<Value::List>())
      field.reserve(list->size());
    if (const auto* array = value.get<Tensor>();
        array != nullptr && array->rank() == 1 && array->strides()[0] != 0)
      field.reserve(array->size());
    ABSL_RETURN_IF_ERROR(
        internal::ForEachItem(value, [&](const Value& item) -> absl::Status {
          ABSL_ASSIGN_OR_RETURN(T converted, ParamTraits<T>::FromValue(item));
          field.push_back(std::move(converted));
          return absl::OkStatus();
        }));
    return field;
  }
  static Value ToValue(const std::vector<T>& field) {
    if constexpr (std::is_same_v<T, double> || std::is_same_v<T, int64_t>) {
      if (field.size() > internal::kLongestList) {
        if (auto array = Tensor::FromValues<T>({std::ssize(field)}, field);
            array.ok())
          return *std::move(array);
      }
    }
    Value::List list;
    for (const T& item : field) list.push_back(ParamTraits<T>::ToValue(item));
    return list;
  }
};

// A dict of strings, in the order given.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

template <>
struct ParamTraits<NamedTexts> {
  static std::string TypeName() { return "dict[str, str]"; }
  static absl::StatusOr<NamedTexts> FromValue(const Value& value);
  static Value ToValue(const NamedTexts& field) {
    return Value::Dict(field.begin(), field.end());
  }
};

}  // namespace headrace

#endif  // HEADRACE_CORE_PARAM_TRAITS_H_
