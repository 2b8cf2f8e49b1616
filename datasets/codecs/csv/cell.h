// What one cell of a table means.

#ifndef HEADRACE_DATASETS_CODECS_CSV_CELL_H_
#define HEADRACE_DATASETS_CODECS_CSV_CELL_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headrace::csv {

// `cell` without the spaces around it, also Unicode's and those without width.
std::string_view Trim(std::string_view cell);

// The correctly rounded value of a trimmed cell whose decimal mark is `point`.
// Accepts a sign, an exponent, "inf", true and false, and thousands that are
// grouped by a space, an apostrophe, or whichever of '.' and ',' is not
// `point`. Returns nullopt for NaN and for a value that overflows.
std::optional<double> ParseNumber(std::string_view cell, char point);

// Whether `cell` is a number with either '.' or ',' as the decimal mark.
bool IsNumber(std::string_view cell);

// Whether `cell` holds '.' or ','. If not, the decimal mark does not matter.
bool HasMark(std::string_view cell);

// The error message for an ambiguous cell such as "1,234", in a file whose
// decimal mark is not known.
std::string BothWays(std::string_view cell);

// `markers` as in CsvFormat::missing_values.
bool IsMissing(std::string_view cell,
               const std::optional<std::vector<std::string>>& markers);

// What a cell in a column of categories means, if no option says.
enum class Meaning { kCategory, kMissing, kEither };
Meaning MeaningAmongCategories(std::string_view cell);

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_CELL_H_
