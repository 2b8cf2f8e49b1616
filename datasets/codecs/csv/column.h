#ifndef HEADRACE_DATASETS_CODECS_CSV_COLUMN_H_
#define HEADRACE_DATASETS_CODECS_CSV_COLUMN_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "headrace/core/params.h"

namespace headrace {

// A column by its name, in any letter case, or by its position, which counts
// from 0, or from the end if it is negative.
struct Column {
  Column(std::integral auto position) : key(static_cast<int64_t>(position)) {}
  Column(const char* name) : key(name) {}
  Column(std::string name) : key(std::move(name)) {}

  std::variant<int64_t, std::string> key;
};

template <>
struct ParamTraits<Column> {
  static std::string TypeName() { return "str | int"; }
  static absl::StatusOr<Column> FromValue(const Value& value) {
    if (const auto* name = value.get<std::string>()) return Column(*name);
    const absl::StatusOr<int64_t> position =
        ParamTraits<int64_t>::FromValue(value);
    if (!position.ok())
      return internal::WrongType("a column's name or position", value);
    return Column(*position);
  }
  static Value ToValue(const Column& column) {
    return std::visit([](const auto& key) { return Value(key); }, column.key);
  }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_CSV_COLUMN_H_
