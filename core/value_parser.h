// Reads Python's literals, and calls made of them, from text. It is written by
// hand because no library reads this small grammar without a Python
// interpreter.
//
//   value  None | True | False | number | 'text' | "text" | bare_name
//          | [value, ...] | (value, ...) | {value: value, ...}
//   call   name(key=value, ...), in which a call is a value too
//
// `true` and `false` also serve, `inf` and `nan` are numbers, and `1+2j` is a
// complex one. A bare name is a string.

#ifndef HEADRACE_CORE_VALUE_PARSER_H_
#define HEADRACE_CORE_VALUE_PARSER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/status.h"
#include "headrace/core/value.h"

namespace headrace {

inline constexpr size_t kMaxParsedLength = size_t{1} << 20;
inline constexpr int kMaxParsedDepth = 32;

// Errors give the column and what was expected there.
absl::StatusOr<Value> ParseValue(std::string_view text);

// Calls joined by '|'. Blank text gives an empty list.
absl::StatusOr<std::vector<Call>> ParseCalls(std::string_view text);

// KEY=VALUE, as on a command line. A VALUE that is no literal, and does not
// open a bracket, is taken as a string: `delimiter=;`.
absl::StatusOr<Args::value_type> ParseAssignment(std::string_view text);

// "name(key=value, ...)", which ParseCalls reads back.
std::string FormatCall(std::string_view name, const Args& args);

}  // namespace headrace

#endif  // HEADRACE_CORE_VALUE_PARSER_H_
