#ifndef HEADRACE_DATASETS_CODECS_CSV_TABLE_COLUMNS_H_
#define HEADRACE_DATASETS_CODECS_CSV_TABLE_COLUMNS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/codecs/csv/column.h"
#include "headrace/datasets/codecs/csv/table_file.h"

namespace headrace {

// Finds a table's columns from what a user calls them.
class TableColumns {
 public:
  // `file` must outlive the result. Its names may be empty or repeated.
  explicit TableColumns(const csv::TableFile& file);

  int64_t size() const { return std::ssize(labels_); }

  // A label that is unique in the table: the column's name, with a suffix such
  // as ".1" if it repeats an earlier name, or its position if it has no name.
  const std::string& label(int64_t column) const { return labels_[column]; }

  // The column with exactly this label, or else the only one whose label
  // differs just in letter case.
  absl::StatusOr<int64_t> FindLabel(const std::string& label) const;

  // Also takes "a,b" for two names, as a shell gives them. A repeated name is
  // ambiguous. An error starts with `option`, and lists the columns.
  absl::StatusOr<std::vector<int64_t>> Find(
      std::string_view option, absl::Span<const Column> columns) const;

 private:
  absl::Status Add(const Column& column, std::vector<int64_t>& found) const;

  const csv::TableFile& file_;
  std::vector<std::string> labels_;
  std::vector<bool> repeated_;
  std::unordered_map<std::string, int64_t> by_label_;
  std::unordered_multimap<std::string, int64_t> by_folded_label_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_CSV_TABLE_COLUMNS_H_
