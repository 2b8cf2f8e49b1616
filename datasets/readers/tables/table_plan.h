// Turns the options of the csv reader into the columns to scan.

#ifndef HEADRACE_DATASETS_READERS_TABLES_TABLE_PLAN_H_
#define HEADRACE_DATASETS_READERS_TABLES_TABLE_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "headrace/datasets/codecs/csv/table_file.h"
#include "headrace/datasets/readers/table_statistics.h"
#include "headrace/datasets/readers/tables/csv_options.h"

namespace headrace {

// A scanned row is the features, then the targets. A "place" is an index into
// such a row. The caller adds the file's name to an error.
struct TablePlan {
  // The places whose categories a scan has yet to learn.
  std::vector<size_t> OpenCategories() const;

  // A place, and a table from the codes that the scan gave its categories to
  // their final codes.
  using Renumbering = std::pair<size_t, std::vector<int64_t>>;

  // Call after a scan has learnt the categories: sorts them into `statistics`,
  // and numbers them in that order. `point` is the decimal mark.
  absl::StatusOr<std::vector<Renumbering>> CloseCategories(char point);

  csv::Scan scan;
  TableStatistics statistics;  // Not yet fitted, unless they were saved.
  bool has_classes = false;
  std::vector<std::unique_ptr<csv::Categories>> categories;  // Those of `scan`.
};

absl::StatusOr<TablePlan> PlanTable(
    const csv::TableFile& file, const CsvOptions& options, DType dtype,
    const std::optional<TableStatistics>& saved);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_TABLES_TABLE_PLAN_H_
