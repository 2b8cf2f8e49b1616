// What one cell of a table means.

#ifndef HEADRACE_DATASETS_CODECS_CSV_CELL_H_
#define HEADRACE_DATASETS_CODECS_CSV_CELL_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::csv {

// Without the spaces around it, also the non-breaking ones.
std::string_view Trim(std::string_view cell);

// The correctly rounded value of a trimmed cell whose decimal mark is `point`.
// Takes a sign, an exponent, "inf", true and false, and thousands that are
// grouped by the other mark, a space or an apostrophe. NaN is not a number
// here, and neither is what overflows.
std::optional<double> ParseNumber(std::string_view cell, char point);

// Whether it is a number under either mark.
bool IsNumber(std::string_view cell);

// Whether it holds either mark. If not, it reads the same under both.
bool HasMark(std::string_view cell);

// The message for a cell such as "1,234" in a file that does not show its mark.
std::string BothWays(std::string_view cell);

// `markers` as in CsvFormat::missing_values.
bool IsMissing(std::string_view cell,
               const std::optional<std::vector<std::string>>& markers);

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_CELL_H_
