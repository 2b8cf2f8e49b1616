#include "headrace/datasets/codecs/csv/reading.h"

#include <compare>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace headrace::csv {
namespace {

// In order of preference between equally good readings.
constexpr std::pair<char, std::string_view> kDelimiters[] = {
    {'\t', "tab"},
    {';', "semicolon"},
    {'|', "pipe"},
    {',', "comma"},
    {kSpaces, "space"}};

// A reading's score, compared field by field. Higher is likelier: a table's
// rows are equally wide, and a wrong delimiter cuts its numbers apart or joins
// them.
struct Merit {
  bool has_header_and_numbers;
  int64_t digits;
  bool has_header;
  bool is_one_plain_column;

  auto operator<=>(const Merit&) const = default;
};

Merit Judge(const Reading& reading) {
  const auto& [text, delimiter, rows, fault, width] = reading;
  const auto first = std::ranges::find(rows, width, &Row::width);
  int64_t regular = 0, digits = 0;
  for (const Row& row : rows) {
    if (row.width() != width) continue;
    ++regular;
    for (int64_t i = 0; i < width; ++i)
      digits += row.kinds[i] == Kind::kNumber ? reading.Cell(row, i).size() : 0;
  }
  const bool is_table = width > 1 && 4 * regular >= 3 * (rows.end() - first);
  const bool has_header = is_table && first->Count(Kind::kNumber) == 0 &&
                          (digits > 0 || delimiter != kSpaces);
  return Merit{has_header && digits > 0, width > 1 ? digits : 0, has_header,
               width == 1 && delimiter == ','};
}

}  // namespace

Reading Read(std::string_view text, char delimiter, const CsvFormat& format) {
  Reading reading{text, delimiter};
  Records records;
  reading.fault = records.Split(text, delimiter, format.max_columns);
  std::map<int64_t, int64_t> votes;
  for (size_t i = 0; i < std::min(records.size(), kSampledRecords); ++i) {
    const absl::Span<const TextSpan> cells = records[i];
    const size_t line_start =
        text.substr(0, cells[0].begin).find_last_of("\r\n") + 1;
    const std::string_view line = text.substr(line_start);
    Row& row = reading.rows.emplace_back(
        Row{line_start,
            line.starts_with("# ") || line.starts_with("##"),
            {cells.begin(), cells.end()}});
    if (row.is_comment && delimiter == kSpaces && cells.size() > 1)
      row.cells.erase(row.cells.begin());
    for (int64_t column = 0; column < row.width(); ++column) {
      const std::string_view cell = reading.Cell(row, column);
      // "1," does not count as a number, or "1, 2" would look like two numbers
      // delimited by a space.
      row.kinds.push_back(
          cell.empty()                             ? Kind::kEmpty
          : IsMissing(cell, format.missing_values) ? Kind::kMissing
          : IsNumber(cell) && !cell.ends_with(',') ? Kind::kNumber
                                                   : Kind::kText);
    }
    const int64_t total = votes[row.width()] +=
        row.is_comment ? 0 : 1 + row.Count(Kind::kNumber);
    if (reading.width == 0 || total > votes[reading.width])
      reading.width = row.width();
  }
  return reading;
}

Reading LikeliestReading(std::string_view text, const CsvFormat& format) {
  Reading best = Read(text, kDelimiters[0].first, format);
  for (const auto& [delimiter, name] : absl::MakeSpan(kDelimiters).subspan(1)) {
    if (best.fault && best.fault->is_limit) break;
    if (delimiter != ',' && !absl::StrContains(text, delimiter)) continue;
    Reading other = Read(text, delimiter, format);
    const bool too_wide = other.fault && other.fault->is_limit &&
                          (delimiter != kSpaces || best.width == 1);
    // Splitting at spaces also splits prose, and so finds stray numbers in a
    // table of text. That must not beat a reading with a header.
    const Merit to_beat = Judge(best), merit = Judge(other);
    const bool splits_prose =
        delimiter == kSpaces && to_beat.has_header && !merit.has_header;
    if (too_wide || (merit > to_beat && !splits_prose)) best = std::move(other);
  }
  return best;
}

absl::StatusOr<char> ParseDelimiter(std::string_view text) {
  if (text == "\\t") return '\t';
  for (const auto& [delimiter, name] : kDelimiters) {
    if (absl::StripSuffix(text, "s") == name) return delimiter;
  }
  if (text.size() == 1 &&
      (absl::ascii_ispunct(text[0]) || absl::ascii_isblank(text[0])) &&
      text != "\"")
    return text[0];
  return InvalidArgument(
      "delimiter: expected one punctuation mark, or comma, semicolon, tab or "
      "space, found ",
      Quoted(text));
}

std::string DelimiterName(char delimiter) {
  for (const auto& [known, name] : kDelimiters) {
    if (known == delimiter) return std::string(name);
  }
  return Quoted({&delimiter, 1});
}

}  // namespace headrace::csv
