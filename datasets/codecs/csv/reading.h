// Splits the first records of a table with a candidate delimiter, and chooses
// the likeliest delimiter.

#ifndef HEADRACE_DATASETS_CODECS_CSV_READING_H_
#define HEADRACE_DATASETS_CODECS_CSV_READING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/format.h"
#include "headrace/datasets/codecs/csv/records.h"

namespace headrace::csv {

// How many records are examined to detect the format.
inline constexpr size_t kSampledRecords = 200;

enum class Kind : int8_t { kEmpty, kMissing, kNumber, kText };

struct Row {
  int64_t width() const { return std::ssize(cells); }
  int64_t Count(Kind kind) const { return std::ranges::count(kinds, kind); }
  int64_t filled() const { return width() - Count(Kind::kEmpty); }

  // The width without the empty cells at its end.
  int64_t extent() const {
    int64_t size = width();
    while (size > 0 && kinds[size - 1] == Kind::kEmpty) --size;
    return size;
  }

  size_t offset;  // Of its first line.
  bool is_comment;
  std::vector<TextSpan> cells;
  std::vector<Kind> kinds;
};

// The first records, as split by one candidate delimiter.
struct Reading {
  std::string_view Cell(const Row& row, size_t column) const {
    return Trim(At(text, row.cells[column]));
  }

  std::string_view text;
  char delimiter;
  std::vector<Row> rows;
  std::optional<Fault> fault;
  int64_t width = 0;  // The usual number of cells in a row.
};

// `text` must outlive the result.
Reading Read(std::string_view text, char delimiter, const CsvFormat& format);
Reading LikeliestReading(std::string_view text, const CsvFormat& format);

// Parses the value of CsvFormat::delimiter.
absl::StatusOr<char> ParseDelimiter(std::string_view text);

// For messages: "comma", "space", "':'".
std::string DelimiterName(char delimiter);

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_READING_H_
