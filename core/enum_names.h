// One table per enum maps its values to names and back. Declare it beside the
// enum:
//
//   constexpr auto EnumNames(Side) {
//     return std::to_array<EnumName<Side>>(
//         {{Side::kLeft, "left"}, {Side::kRight, "right"}});
//   }

#ifndef HEADRACE_CORE_ENUM_NAMES_H_
#define HEADRACE_CORE_ENUM_NAMES_H_

#include <array>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/core/status.h"

namespace headrace {

template <class E>
struct EnumName {
  E value;
  std::string_view name;
};

template <class E>
concept NamedEnum = std::is_enum_v<E> && requires(E e) { EnumNames(e); };

template <NamedEnum E>
inline constexpr auto kEnumNames = EnumNames(E{});

// Empty for a value that is not in the table.
template <NamedEnum E>
constexpr std::string_view NameOf(E value) {
  for (const auto& entry : kEnumNames<E>) {
    if (entry.value == value) return entry.name;
  }
  return {};
}

template <NamedEnum E>
std::vector<std::string_view> AllNames() {
  std::vector<std::string_view> names;
  for (const auto& entry : kEnumNames<E>) names.push_back(entry.name);
  return names;
}

// Names are case-sensitive. The error lists them.
template <NamedEnum E>
absl::StatusOr<E> ParseEnum(std::string_view name) {
  for (const auto& entry : kEnumNames<E>) {
    if (entry.name == name) return entry.value;
  }
  return InvalidArgument(Quoted(name), " is not one of ",
                         absl::StrJoin(AllNames<E>(), ", "));
}

}  // namespace headrace

#endif  // HEADRACE_CORE_ENUM_NAMES_H_
