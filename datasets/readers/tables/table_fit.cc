#include "headrace/datasets/readers/tables/table_fit.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "headrace/datasets/storage/bytes.h"
#include "headrace/kernels/percentile/percentile.h"

namespace headrace {
namespace {

// Statistics of one feature's values, leaving out the missing ones.
struct Summary {
  double mean() const { return sum / count; }

  size_t feature = 0;
  int64_t count = 0;
  double sum = 0;
  double lowest = HUGE_VAL, highest = -HUGE_VAL;
  std::vector<int64_t> frequencies;  // Of its categories.
  // These take further passes.
  double squares = 0;  // Of the distances from the mean.
  double median = 0;
  double spread = 0;  // Between the two percentiles.
};

// Calls `take(i, value)` for each value of the feature `group[i]` that is not
// missing.
template <class Take>
absl::Status ForEachValue(TrainingPass pass, absl::Span<Summary> group,
                          Take take) {
  std::vector<size_t> features;
  for (const Summary& summary : group) features.push_back(summary.feature);
  return pass(features, [&](absl::Span<const double> rows) {
    for (size_t row = 0; row < rows.size(); row += group.size()) {
      for (size_t i = 0; i < group.size(); ++i) {
        if (!std::isnan(rows[row + i])) take(i, rows[row + i]);
      }
    }
  });
}

absl::Status Summarize(TrainingPass pass, absl::Span<Summary> all) {
  return ForEachValue(pass, all, [&](size_t i, double value) {
    Summary& summary = all[i];
    ++summary.count;
    summary.sum += value;
    summary.lowest = std::min(summary.lowest, value);
    summary.highest = std::max(summary.highest, value);
    if (!summary.frequencies.empty())
      ++summary.frequencies[static_cast<size_t>(value)];
  });
}

absl::Status SumSquares(TrainingPass pass, absl::Span<Summary> all) {
  std::vector<double> means;
  for (const Summary& summary : all) means.push_back(summary.mean());
  return ForEachValue(pass, all, [&](size_t i, double value) {
    all[i].squares += (value - means[i]) * (value - means[i]);
  });
}

absl::Status FindPercentiles(TrainingPass pass, absl::Span<Summary> all,
                             const CsvOptions& options, size_t spare_columns) {
  constexpr size_t kAlwaysAffordable = 4 << 20, kMostPasses = 16;
  const auto shares = [&](size_t each) {
    return (all.size() + each - 1) / each;
  };
  const int64_t rows =
      std::ranges::max_element(all, {}, &Summary::count)->count;
  const size_t passes = shares(std::max(
      {size_t{1}, spare_columns, kAlwaysAffordable / sizeof(double) / rows}));
  const size_t at_once = shares(std::min(passes, kMostPasses));
  ABSL_ASSIGN_OR_RETURN(const Tensor memory,
                        AllocateBytes(at_once * rows * sizeof(double)));
  auto* const columns = reinterpret_cast<double*>(memory.mutable_data());

  for (size_t first = 0; first < all.size(); first += at_once) {
    const absl::Span<Summary> group = all.subspan(first, at_once);
    std::vector<int64_t> counts(group.size());
    ABSL_RETURN_IF_ERROR(ForEachValue(pass, group, [&](size_t i, double value) {
      // The file may have grown since its rows were counted.
      if (counts[i] < rows) columns[i * rows + counts[i]++] = value;
    }));
    for (size_t i = 0; i < group.size(); ++i) {
      ABSL_ASSIGN_OR_RETURN(
          const Tensor column,
          Tensor::Wrap(columns + i * rows, DType::kFloat64, {counts[i]}));
      ABSL_ASSIGN_OR_RETURN(const Tensor median, Median(column));
      group[i].median = median.values<double>()[0];
      if (options.scale != Scale::kPercentiles) continue;
      ABSL_ASSIGN_OR_RETURN(const Tensor bounds,
                            Percentile(column, {.q = options.percentiles}));
      group[i].spread = bounds.values<double>()[1] - bounds.values<double>()[0];
    }
  }
  return absl::OkStatus();
}

bool ComputesFills(const CsvOptions& options) {
  return options.missing == Missing::kFill && !options.fill_value;
}

// Sets `column`'s fill, offset and divisor. False if a statistic overflows.
bool Conclude(const Summary& summary, const CsvOptions& options,
              ColumnStatistics& column) {
  if (const std::vector<int64_t>& counts = summary.frequencies;
      !counts.empty()) {
    column.fill = std::ranges::max_element(counts) - counts.begin();
    return true;
  }
  if (ComputesFills(options))
    column.fill = options.fill == Fill::kMean ? summary.mean() : summary.median;
  if (options.scale == Scale::kRange) {
    column.offset = summary.lowest;
    column.divisor = summary.highest - summary.lowest;
  } else if (options.scale == Scale::kDeviation) {
    column.offset = summary.mean();
    column.divisor = std::sqrt(summary.squares / summary.count);
  } else if (options.scale == Scale::kPercentiles) {
    column.offset = summary.median;
    column.divisor = summary.spread;
  }
  // Also compare the extremes: the rounded mean of a constant column can differ
  // from its value, which gives a tiny deviation and not 0.
  if (column.divisor == 0 || summary.lowest == summary.highest)
    column.divisor = 1;
  return std::isfinite(column.offset) && std::isfinite(column.divisor) &&
         std::isfinite(column.fill.value_or(0));
}

}  // namespace

bool NeedsFit(const ColumnStatistics& column, const CsvOptions& options) {
  return column.categories.empty() ? options.scale || ComputesFills(options)
                                   : options.missing == Missing::kFill;
}

absl::Status FitFeatures(std::string_view name, TrainingPass pass,
                         const CsvOptions& options, size_t spare_columns,
                         std::vector<ColumnStatistics>& features) {
  std::vector<Summary> all;
  for (size_t i = 0; i < features.size(); ++i) {
    if (NeedsFit(features[i], options))
      all.push_back(
          {.feature = i,
           .frequencies = std::vector<int64_t>(features[i].categories.size())});
  }
  if (all.empty()) return absl::OkStatus();
  const auto fault = [&](const Summary& summary, std::string_view cause) {
    return DataLoss(name, ": column ", Quoted(features[summary.feature].name),
                    " has ", cause);
  };
  ABSL_RETURN_IF_ERROR(Summarize(pass, absl::MakeSpan(all)));
  if (const auto empty = std::ranges::find(all, 0, &Summary::count);
      empty != all.end())
    return fault(*empty, "no value in the training rows");

  const auto texts = std::ranges::partition(
      all, [](const Summary& summary) { return summary.frequencies.empty(); });
  const absl::Span<Summary> numbers(all.data(), all.size() - texts.size());
  if (!numbers.empty() && options.scale == Scale::kDeviation)
    ABSL_RETURN_IF_ERROR(SumSquares(pass, numbers));
  if (!numbers.empty() &&
      (options.scale == Scale::kPercentiles ||
       (ComputesFills(options) && options.fill == Fill::kMedian)))
    ABSL_RETURN_IF_ERROR(
        FindPercentiles(pass, numbers, options, spare_columns));
  for (const Summary& summary : all) {
    if (!Conclude(summary, options, features[summary.feature]))
      return fault(summary, "values so large that its statistics overflow");
  }
  return absl::OkStatus();
}

}  // namespace headrace
