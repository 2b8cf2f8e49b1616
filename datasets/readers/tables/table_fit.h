// Computes the features' statistics as NumPy does along axis 0 of a table,
// whose sums run from top to bottom.

#ifndef HEADRACE_DATASETS_READERS_TABLES_TABLE_FIT_H_
#define HEADRACE_DATASETS_READERS_TABLES_TABLE_FIT_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "headrace/datasets/readers/table_statistics.h"
#include "headrace/datasets/readers/tables/csv_options.h"

namespace headrace {

// Whether `options` ask for anything that FitFeatures computes.
bool NeedsFit(const ColumnStatistics& column, const CsvOptions& options);

// One pass over the training rows, in order. `visit` gets whole rows of just
// `features`, with NaN where a value is missing.
using TrainingPass = absl::FunctionRef<absl::Status(
    absl::Span<const size_t> features,
    absl::FunctionRef<void(absl::Span<const double>)> visit)>;

// Sets the fills, offsets and divisors. A column that does not vary gets the
// divisor 1. Only medians and percentiles keep values in memory: about
// `spare_columns` columns of float64 at a time. `name` is the file's name.
absl::Status FitFeatures(std::string_view name, TrainingPass pass,
                         const CsvOptions& options, size_t spare_columns,
                         std::vector<ColumnStatistics>& features);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_TABLES_TABLE_FIT_H_
