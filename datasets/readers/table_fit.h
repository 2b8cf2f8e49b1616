// Computes a column's statistics as NumPy does along axis 0 of a table, whose
// sums run from top to bottom.

#ifndef HEADRACE_DATASETS_READERS_TABLE_FIT_H_
#define HEADRACE_DATASETS_READERS_TABLE_FIT_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/readers/csv_options.h"
#include "headrace/datasets/readers/table_statistics.h"

namespace headrace {

// Of at least one value.
double MeanOf(absl::Span<const double> values);

// Whether `options` ask for anything that FitColumn computes.
bool NeedsFit(const ColumnStatistics& column, const CsvOptions& options);

// `values` are the column's in the training rows, without the missing ones. A
// column that does not vary gets the divisor 1.
absl::Status FitColumn(absl::Span<const double> values,
                       const CsvOptions& options, ColumnStatistics& column);

// By value if all are numbers, so that class 10 follows class 9, and otherwise
// by code point.
void SortCategories(std::vector<std::string>& categories, char point);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_TABLE_FIT_H_
