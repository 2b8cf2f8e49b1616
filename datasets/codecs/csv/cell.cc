#include "headrace/datasets/codecs/csv/cell.h"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "fast_float/fast_float.h"
#include "headrace/core/status.h"

namespace headrace::csv {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::string_view kMinusSign = "\u2212";

std::optional<double> ParsePlain(std::string_view text, char point) {
  double value = 0;
  const fast_float::parse_options options(
      fast_float::chars_format::general |
          fast_float::chars_format::allow_leading_plus,
      point);
  const auto [end, error] = fast_float::from_chars_advanced(
      text.data(), text.data() + text.size(), value, options);
  const bool underflow = error == std::errc::result_out_of_range && value == 0;
  if ((error != std::errc() && !underflow) ||
      end != text.data() + text.size() || std::isnan(value))
    return std::nullopt;
  return value;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits =
      text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// Parses a number as a spreadsheet shows it: with a typographic minus, or
// grouped thousands.
std::optional<double> ParseFormatted(std::string_view text, char point) {
  std::string plain;
  if (absl::ConsumePrefix(&text, kMinusSign) || absl::ConsumePrefix(&text, "-"))
    plain = "-";
  const std::string_view lead = TakeDigits(text);
  if (lead.empty()) return std::nullopt;
  plain += lead;
  if (lead.size() <= 3 && lead[0] != '0') {
    const std::string_view separators[] = {
        point == '.' ? "," : ".", " ", "'", kNoBreakSpace, "\u202f", "\u2019"};
    const auto* separator = std::ranges::find_if(
        separators, [&](std::string_view s) { return text.starts_with(s); });
    while (separator != std::end(separators) &&
           absl::ConsumePrefix(&text, *separator)) {
      const std::string_view group = TakeDigits(text);
      if (group.size() != 3) return std::nullopt;
      plain += group;
    }
  }
  return ParsePlain(plain.append(text), point);
}

}  // namespace

std::string_view Trim(std::string_view cell) {
  constexpr std::string_view kWideSpaces[] = {
      kNoBreakSpace, "\u2000", "\u2001", "\u2002", "\u2003", "\u2004",
      "\u2005",      "\u2006", "\u2007", "\u2008", "\u2009", "\u200a",
      "\u200b",      "\u202f", "\u205f", "\u2060", "\u3000", "\ufeff"};
  const auto strip = [&](std::string_view space) {
    return absl::ConsumePrefix(&cell, space) ||
           absl::ConsumeSuffix(&cell, space);
  };
  do {
    cell = absl::StripAsciiWhitespace(cell);
  } while (!cell.empty() && !absl::ascii_isascii(cell.front() | cell.back()) &&
           std::ranges::any_of(kWideSpaces, strip));
  return cell;
}

std::optional<double> ParseNumber(std::string_view cell, char point) {
  if (const std::optional<double> plain = ParsePlain(cell, point)) return plain;
  if (absl::EqualsIgnoreCase(cell, "true")) return 1;
  if (absl::EqualsIgnoreCase(cell, "false")) return 0;
  return ParseFormatted(cell, point);
}

bool IsNumber(std::string_view cell) {
  return ParseNumber(cell, '.') || ParseNumber(cell, ',');
}

bool HasMark(std::string_view cell) {
  return std::ranges::any_of(cell, [](char c) { return c == '.' || c == ','; });
}

std::string BothWays(std::string_view cell) {
  return absl::StrCat(
      Quoted(cell),
      " is ambiguous: it can be read both ways, with a decimal mark or with a "
      "thousands separator; set decimal=',' or decimal='.'");
}

bool IsMissing(std::string_view cell,
               const std::optional<std::vector<std::string>>& markers) {
  constexpr std::string_view kUsual[] = {"na",   "n/a",  "#n/a", "<na>", "nan",
                                         "-nan", "null", "none", "?"};
  if (cell.empty()) return true;
  if (markers) return std::ranges::find(*markers, cell) != markers->end();
  return std::ranges::any_of(kUsual, [&](std::string_view usual) {
    return absl::EqualsIgnoreCase(cell, usual);
  });
}

Meaning MeaningAmongCategories(std::string_view cell) {
  // pandas takes these words for missing, and R does not.
  constexpr std::string_view kDisputed[] = {"None", "NULL", "null", "NaN",
                                            "nan"};
  if (!IsMissing(cell, std::nullopt)) return Meaning::kCategory;
  // Some tables mark a gap so, but both pandas and R keep it.
  if (cell == "?") return Meaning::kEither;
  if (cell.empty() || cell == "NA" ||
      !std::ranges::all_of(cell, absl::ascii_isalpha))
    return Meaning::kMissing;
  return std::ranges::count(kDisputed, cell) > 0 ? Meaning::kEither
                                                 : Meaning::kCategory;
}

}  // namespace headrace::csv
