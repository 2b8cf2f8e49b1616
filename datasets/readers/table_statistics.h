// How a table's columns become features. A training run saves this, and a
// server applies it to get the same bits:
//
//   ABSL_ASSIGN_OR_RETURN(const auto statistics, TableStatistics::Load(path));
//   ABSL_ASSIGN_OR_RETURN(const Tensor features, statistics.Apply(rows));

#ifndef HEADRACE_DATASETS_READERS_TABLE_STATISTICS_H_
#define HEADRACE_DATASETS_READERS_TABLE_STATISTICS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/tensor.h"

namespace headrace {

struct ColumnStatistics {
  std::string name;

  // A text column's categories. A cell's value is its position in this list.
  std::vector<std::string> categories;

  // What replaces a missing value, before scaling.
  std::optional<double> fill;

  // The feature is (value - offset) / divisor, in float64.
  double offset = 0;
  double divisor = 1;
};

struct TableStatistics {
  // Reads what ToJson() wrote, in this release or an earlier one.
  static absl::StatusOr<TableStatistics> FromJson(std::string_view text);
  static absl::StatusOr<TableStatistics> Load(const std::string& path);
  std::string ToJson() const;

  // One for each column of the result: "age", or "city=Oslo" under `one_hot`.
  std::vector<std::string> FeatureNames() const;

  // `rows` is [N,F] or [F], of any real dtype, with a value for each of the F
  // `features`, and NaN where one is missing. Fails on a value that is no
  // category's position.
  absl::StatusOr<Tensor> Apply(const Tensor& rows,
                               DType dtype = DefaultDType()) const;

  // Apply() for one row whose categories are known to be valid.
  void ApplyToRow(const double* row, double* out) const;

  std::vector<ColumnStatistics> features;
  std::vector<ColumnStatistics> targets;  // Only their names and categories.
  bool one_hot = false;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_TABLE_STATISTICS_H_
