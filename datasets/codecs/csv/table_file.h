// A delimited text file, read as a stream: its memory does not grow with its
// length, so it can be scanned more than once.

#ifndef HEADRACE_DATASETS_CODECS_CSV_TABLE_FILE_H_
#define HEADRACE_DATASETS_CODECS_CSV_TABLE_FILE_H_

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/datasets/codecs/archive/stored_file.h"
#include "headrace/datasets/codecs/csv/format.h"
#include "headrace/datasets/codecs/csv/layout.h"
#include "headrace/datasets/codecs/csv/records.h"

namespace headrace::csv {

// The longest column name or category.
inline constexpr size_t kMaxTextBytes = 1 << 16;
inline constexpr size_t kMaxCategories = 1 << 20;

// The texts of a column, and the number that each stands for.
struct Categories {
  std::unordered_map<std::string, int64_t> codes;
  // A new text is an error, and does not get the next code.
  bool closed = false;
};

struct ColumnScan {
  int64_t column = 0;
  Categories* categories = nullptr;                     // Null for numbers.
  bool may_be_missing = false;                          // It is NaN then.
  double largest = std::numeric_limits<double>::max();  // Of finite values.
  bool may_be_infinite = true;
};

struct Scan {
  std::vector<ColumnScan> columns;
  bool drop_incomplete_rows = false;
  bool suggest_options = true;  // Those of the csv reader, in messages.
  // Ends the error for a word in a column that holds text.
  std::string text_advice;
};

class TableFile {
 public:
  // Reads the start of the file. `wanted_names` as for DetectLayout.
  static absl::StatusOr<TableFile> Open(
      StoredFile file, const CsvFormat& format,
      absl::Span<const std::string> wanted_names = {});

  const std::string& name() const { return file_.name(); }
  const Layout& layout() const { return layout_; }

  // What was detected, for DatasetInfo.
  std::vector<std::pair<std::string, std::string>> Details() const;

  // The cause and the cure for a name or a cell that IsUtf8() refuses.
  std::string WrongEncoding(std::string_view text) const;

  // Parses blocks on ParallelFor. `sink` gets whole rows of the chosen columns,
  // in the file's order and on one thread at a time. The error is the file's
  // first, with its line, column and text.
  absl::Status ReadRows(
      const Scan& scan,
      absl::FunctionRef<absl::Status(absl::Span<double>)> sink) const;

  // A record's cells, whose encoding is not checked, and the line that it
  // starts on.
  using TextSink = absl::FunctionRef<absl::Status(
      int64_t line, const std::vector<std::string>& cells)>;

  // Gives `sink` the rows that ReadRows() does, with a cell for each column.
  absl::Status ReadText(TextSink sink) const;

  // Gives `sink` each record that is not empty, of any width, from the first
  // line on.
  absl::Status ReadRecords(TextSink sink) const;

 private:
  class Block;

  TableFile(StoredFile file, CsvFormat format)
      : file_(std::move(file)), format_(std::move(format)) {}

  absl::StatusOr<StreamPtr> StreamFrom(size_t offset) const;
  absl::StatusOr<std::string> ReadHead() const;
  absl::Status SeekPoint();
  absl::Status ForEachRecord(
      size_t offset, int64_t line, KeepEmpty keep,
      absl::FunctionRef<absl::Status(int64_t line, std::string_view text,
                                     absl::Span<const TextSpan> cells)>
          visit) const;

  KeepEmpty EmptyRowsToKeep() const;
  // Whether an empty row counts only if data follows it.
  bool DropsLastEmptyRows() const {
    return layout_.names.size() > 1 && !format_.keep_empty_rows;
  }

  StoredFile file_;
  CsvFormat format_;
  std::string encoding_;
  Layout layout_;
};

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_TABLE_FILE_H_
