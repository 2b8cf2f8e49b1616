#include "headrace/datasets/readers/table_fit.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/kernels/percentile/percentile.h"

namespace headrace {
namespace {

double MostFrequent(absl::Span<const double> codes, size_t categories) {
  std::vector<int64_t> counts(categories);
  for (const double code : codes) ++counts[static_cast<size_t>(code)];
  return std::ranges::max_element(counts) - counts.begin();
}

double DeviationOf(absl::Span<const double> values, double mean) {
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return std::sqrt(sum / values.size());
}

}  // namespace

double MeanOf(absl::Span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

bool NeedsFit(const ColumnStatistics& column, const CsvOptions& options) {
  const bool fills = options.missing == Missing::kFill;
  return column.categories.empty()
             ? options.scale || (fills && !options.fill_value)
             : fills;
}

absl::Status FitColumn(absl::Span<const double> values,
                       const CsvOptions& options, ColumnStatistics& column) {
  if (values.empty())
    return DataLoss("column ", Quoted(column.name),
                    " has no value in the training rows");
  if (!column.categories.empty()) {
    column.fill = MostFrequent(values, column.categories.size());
    return absl::OkStatus();
  }

  ABSL_ASSIGN_OR_RETURN(
      const Tensor array,
      Tensor::Wrap(values.data(), DType::kFloat64, {std::ssize(values)}));
  const bool fills = options.missing == Missing::kFill && !options.fill_value;
  const double mean = MeanOf(values);
  double median = 0;
  if (options.scale == Scale::kPercentiles ||
      (fills && options.fill == Fill::kMedian)) {
    ABSL_ASSIGN_OR_RETURN(const Tensor middle, Median(array));
    median = middle.values<double>()[0];
  }
  if (fills) column.fill = options.fill == Fill::kMean ? mean : median;

  const auto [lowest, highest] = std::ranges::minmax(values);
  if (options.scale == Scale::kRange) {
    column.offset = lowest;
    column.divisor = highest - lowest;
  } else if (options.scale == Scale::kDeviation) {
    column.offset = mean;
    column.divisor = DeviationOf(values, mean);
  } else if (options.scale == Scale::kPercentiles) {
    ABSL_ASSIGN_OR_RETURN(const Tensor bounds,
                          Percentile(array, {.q = options.percentiles}));
    column.offset = median;
    column.divisor = bounds.values<double>()[1] - bounds.values<double>()[0];
  }
  // The rounded mean of equal values can differ from them.
  if (column.divisor == 0 || lowest == highest) column.divisor = 1;
  if (std::isfinite(column.offset) && std::isfinite(column.divisor) &&
      std::isfinite(column.fill.value_or(0)))
    return absl::OkStatus();
  return DataLoss("column ", Quoted(column.name),
                  " has values so large that its statistics overflow");
}

void SortCategories(std::vector<std::string>& categories, char point) {
  std::ranges::sort(categories);
  const auto value = [&](const std::string& text) {
    return csv::ParseNumber(text, point);
  };
  if (std::ranges::all_of(categories, [&](const std::string& text) {
        return value(text).has_value();
      }))
    std::ranges::stable_sort(categories, {}, value);
}

}  // namespace headrace
