// Cuts delimited text into records and cells: RFC 4180, with any line end, and
// with a quote inside a cell taken literally, as spreadsheets do. It is written
// by hand because no library reads a stream in blocks that threads can share,
// with the dialects that people save.

#ifndef HEADRACE_DATASETS_CODECS_CSV_RECORDS_H_
#define HEADRACE_DATASETS_CODECS_CSV_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/storage/stream.h"
#include "headrace/kernels/scan/scan.h"

namespace headrace::csv {

// The delimiter that stands for any run of spaces and tabs.
inline constexpr char kSpaces = ' ';

// What is wrong, and where in the text.
struct Fault {
  size_t offset = 0;
  std::string message;
  bool is_limit = false;
};

int64_t CountLineEnds(std::string_view text);

// The offset after the first line end at or after `from`, or text.size() if
// there is none.
size_t NextLine(std::string_view text, size_t from);

// A cell of `text` with its doubled quotes undone.
std::string Unquote(std::string_view text, TextSpan cell);

inline std::string_view At(std::string_view text, TextSpan cell) {
  return {text.data() + cell.begin, cell.end - cell.begin};
}

// Which records without content are records all the same.
enum class KeepEmpty {
  kNone,
  kQuoted,     // A lone "", as pandas writes a gap in a table of one column.
  kDelimited,  // Also bare delimiters.
  kAll,        // Also blank lines.
};

// The records of one text. It keeps its memory from one Split() to the next.
class Records {
 public:
  // Leaves out records that are blank or hold only delimiters, and those that
  // are only a Markdown fence or DOS's end mark. After a fault the records
  // before it are still there.
  std::optional<Fault> Split(std::string_view text, char delimiter,
                             int64_t max_columns,
                             KeepEmpty keep = KeepEmpty::kNone);

  size_t size() const { return starts_.size() - 1; }

  // Never empty. A quoted cell's span lies within its quotes.
  absl::Span<const TextSpan> operator[](size_t record) const {
    return {cells_.data() + starts_[record],
            starts_[record + 1] - starts_[record]};
  }

  int64_t line_ends() const { return line_ends_; }

 private:
  std::vector<TextSpan> cells_;
  std::vector<uint32_t> starts_ = {0};
  int64_t line_ends_ = 0;
};

// What a record is in a table of `columns`. Empty cells past the last column do
// not count.
enum class RecordKind { kRow, kEmptyRow, kNoRow, kWrongWidth };
RecordKind KindOf(std::string_view text, absl::Span<const TextSpan> cells,
                  size_t columns);
Fault WrongWidth(std::string_view text, absl::Span<const TextSpan> cells,
                 size_t columns);

// Reads a stream in blocks of whole records.
class BlockReader {
 public:
  BlockReader(StreamPtr stream, char delimiter, int64_t max_line_bytes)
      : stream_(std::move(stream)),
        delimiter_(delimiter),
        max_line_bytes_(max_line_bytes) {}

  // Reads the next block, which is empty at the end of the stream. Returns a
  // Fault if a record is too long.
  absl::StatusOr<std::optional<Fault>> Next(std::string& block);

 private:
  const StreamPtr stream_;
  const char delimiter_;
  const size_t max_line_bytes_;
  std::string rest_;
};

Fault LineTooLong(int64_t max_line_bytes);

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_RECORDS_H_
