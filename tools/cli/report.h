// A command's result, written once and shown to people or to programs.

#ifndef HEADRACE_TOOLS_CLI_REPORT_H_
#define HEADRACE_TOOLS_CLI_REPORT_H_

#include <string>

#include "headrace/core/value.h"

namespace headrace::cli {

// Keys are strings. A value may be a list of reports with the same keys: a
// table.
using Report = Value::Dict;

template <class Items>
Value::List ListOf(const Items& items) {
  return Value::List(items.begin(), items.end());
}

// Numbers that are not finite become null, and bytes that are not UTF-8 become
// U+FFFD.
std::string ToJson(const Report& report);

// One value in the same way, without line ends.
std::string ToJsonLine(const Value& value);

// Aligned lines, then tables. Leaves out empty values, and escapes users' text.
std::string ToText(const Report& report);

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_REPORT_H_
