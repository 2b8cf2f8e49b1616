#include "headrace/datasets/readers/csv.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/core/permutation.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/codecs/csv/table_file.h"
#include "headrace/datasets/readers/table_statistics.h"
#include "headrace/datasets/readers/tables/table_fit.h"
#include "headrace/datasets/readers/tables/table_plan.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/kernels/cast/elements.h"

namespace headrace {
namespace {

absl::Status CheckOptions(const CsvOptions& options, DType dtype) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (!IsFloat(dtype))
    return InvalidArgument("dtype: a table's features are floats, not ",
                           NameOf(dtype));
  if (options.percentiles.size() != 2 ||
      options.percentiles[0] >= options.percentiles[1])
    return InvalidArgument("percentiles: expected two, the lower first");
  if (options.fill_value && options.missing != Missing::kFill)
    return InvalidArgument("fill_value: it needs missing=fill");
  if (options.mode == Split::kTest && options.test_fraction == 0)
    return InvalidArgument(
        "mode: a table has no test split until test_fraction sets its share");
  return absl::OkStatus();
}

// A tensor that is built from float64 rows.
class Output {
 public:
  explicit Output(DType dtype) : dtype_(dtype) {}

  absl::Status Append(absl::Span<const double> values) {
    ABSL_ASSIGN_OR_RETURN(std::byte* const place,
                          bytes_.Extend(std::ssize(values) * SizeOf(dtype_)));
    CastElements(DType::kFloat64,
                 reinterpret_cast<const std::byte*>(values.data()), dtype_,
                 place, std::ssize(values));
    return absl::OkStatus();
  }

  absl::StatusOr<Tensor> Finish(Dims shape) && {
    return std::move(bytes_).Finish(dtype_, shape);
  }

 private:
  DType dtype_;
  GrowingBytes bytes_;
};

// Moves the first `kept` values of each row that is `chosen` to the front.
template <class Chosen>
absl::Span<double> Compact(absl::Span<double> rows, size_t width, size_t kept,
                           Chosen chosen) {
  double* out = rows.data();
  for (const double* row = rows.begin(); row < rows.end(); row += width) {
    if (!chosen(row)) continue;
    for (size_t i = 0; i < kept; ++i) *out++ = row[i];
  }
  return absl::MakeSpan(rows.data(), out);
}

// Replaces each category code in one column of `table` with `numbers[code]`.
// NaN, a missing value, stays.
void Renumber(const Tensor& table, size_t column,
              absl::Span<const int64_t> numbers) {
  const auto renumber = [&]<class T>(absl::Span<T> values) {
    const size_t width = values.size() / table.shape()[0];
    for (size_t i = column; i < values.size(); i += width) {
      if (!std::isnan(values[i]))
        values[i] = static_cast<T>(numbers[static_cast<int64_t>(values[i])]);
    }
  };
  if (table.dtype() == DType::kInt64)
    return renumber(table.mutable_values<int64_t>());
  if (table.dtype() == DType::kFloat32)
    return renumber(table.mutable_values<float>());
  renumber(table.mutable_values<double>());
}

// Reads one file into a dataset, in as many passes as the options need.
class TableReader {
 public:
  TableReader(csv::TableFile file, TablePlan plan, const CsvOptions& options,
              DType dtype)
      : file_(std::move(file)),
        plan_(std::move(plan)),
        options_(options),
        dtype_(dtype) {}

  absl::StatusOr<DatasetPtr> Run() && {
    if (NeedsSurvey()) ABSL_RETURN_IF_ERROR(Survey());
    if (!options_.statistics) ABSL_RETURN_IF_ERROR(Fit());
    ABSL_ASSIGN_OR_RETURN(DatasetPtr dataset, Collect());
    if (options_.save_statistics)
      ABSL_RETURN_IF_ERROR(
          WriteFile(*options_.save_statistics, plan_.statistics.ToJson()));
    return dataset;
  }

 private:
  using Sink = absl::FunctionRef<absl::Status(absl::Span<double>)>;

  // Gives `sink` the first `kept` columns of `scan`, in the rows of one split.
  absl::Status Pass(const csv::Scan& scan, size_t kept, Split split,
                    Sink sink) {
    const size_t width = scan.columns.size();
    size_t row = 0;
    const auto in_split = [&](const double*) {
      const bool is_test = row < is_test_.size() && is_test_[row];
      ++row;
      return is_test == (split == Split::kTest);
    };
    ABSL_RETURN_IF_ERROR(file_.ReadRows(scan, [&](absl::Span<double> values) {
      if (!is_test_.empty() || kept < width)
        return sink(Compact(values, width, kept, in_split));
      row += values.size() / width;
      return sink(values);
    }));
    if (rows_ > 0 && row != rows_)
      return DataLoss(file_.name(), ": it changed while it was being read");
    rows_ = row;
    if (rows_ > 0) return absl::OkStatus();
    return DataLoss(file_.name(), scan.drop_incomplete_rows
                                      ? ": each of its rows has a missing value"
                                      : ": it has no rows");
  }

  // One pass over the training rows that gives `sink` only the columns at
  // `places`. Other columns are parsed only if a missing value in them can drop
  // a row.
  absl::Status PassOver(absl::Span<const size_t> places, Sink sink) {
    csv::Scan scan = plan_.scan;
    scan.columns.clear();
    std::vector<bool> taken(plan_.scan.columns.size());
    for (const size_t place : places) {
      scan.columns.push_back(plan_.scan.columns[place]);
      taken[place] = true;
    }
    for (size_t place = 0; scan.drop_incomplete_rows && place < taken.size();
         ++place) {
      if (!taken[place]) scan.columns.push_back(plan_.scan.columns[place]);
    }
    const absl::Status status = Pass(scan, places.size(), Split::kTrain, sink);
    // Rescan all columns to report the file's first error, which may be in a
    // column that this pass skipped.
    if (!status.ok()) ABSL_RETURN_IF_ERROR(file_.ReadRows(plan_.scan, Ignore));
    return status;
  }

  static absl::Status Ignore(absl::Span<double>) { return absl::OkStatus(); }

  // Whether Survey() must run first. If not, Collect() learns the categories as
  // it goes, which needs a dtype that holds every code, and nothing else to
  // depend on the categories.
  bool NeedsSurvey() const {
    return options_.test_fraction > 0 ||
           (!plan_.OpenCategories().empty() &&
            (plan_.statistics.one_hot || options_.scale ||
             options_.missing == Missing::kFill || SizeOf(dtype_) < 4));
  }

  absl::StatusOr<std::vector<TablePlan::Renumbering>> CloseCategories() {
    auto changes = plan_.CloseCategories(file_.layout().point);
    if (!changes.ok()) return WithContext(changes.status(), file_.name());
    return changes;
  }

  // Learns the categories, and counts the rows to draw the split. Categories
  // come from both splits, so that both give a text the same number.
  absl::Status Survey() {
    std::vector<size_t> places = plan_.OpenCategories();
    if (places.empty()) places.push_back(0);
    ABSL_RETURN_IF_ERROR(PassOver(places, Ignore));
    ABSL_RETURN_IF_ERROR(CloseCategories().status());
    const int64_t test_rows = std::llround(options_.test_fraction * rows_);
    if (test_rows > 0 || options_.mode == Split::kTest) is_test_.resize(rows_);
    const Permutation draw(rows_, RandomStream(options_.seed));
    for (int64_t i = 0; i < test_rows; ++i) is_test_[draw[i]] = true;
    return absl::OkStatus();
  }

  absl::Status Fit() {
    // Fitting may hold columns of up to this multiple of the result's size.
    // That is less than twice the result, which is not yet built.
    constexpr double kSpare = 1.5;
    const double fraction = options_.test_fraction;
    const double share = options_.mode == Split::kTest && fraction < 0.5
                             ? fraction / (1 - fraction)
                             : 1;
    const double columns = kSpare * share * plan_.statistics.features.size() *
                           SizeOf(dtype_) / sizeof(double);
    const auto read =
        [&](absl::Span<const size_t> features,
            absl::FunctionRef<void(absl::Span<const double>)> visit) {
          return PassOver(features, [&](absl::Span<double> rows) {
            visit(rows);
            return absl::OkStatus();
          });
        };
    return FitFeatures(file_.name(), read, options_,
                       static_cast<size_t>(columns), plan_.statistics.features);
  }

  absl::StatusOr<DatasetPtr> Collect() {
    const TableStatistics& statistics = plan_.statistics;
    DatasetInfo info{.kind = "csv",
                     .dtype = options_.dtype,
                     .columns = statistics.FeatureNames(),
                     .details = Details()};
    if (options_.test_fraction > 0) info.split = NameOf(options_.mode);
    const bool as_read = std::ranges::all_of(
        statistics.features, [&](const ColumnStatistics& column) {
          return column.offset == 0 && column.divisor == 1 && !column.fill &&
                 (column.categories.empty() || !statistics.one_hot);
        });

    const size_t features = statistics.features.size(),
                 width = plan_.scan.columns.size();
    Output samples(dtype_), labels(plan_.has_classes ? DType::kInt64 : dtype_);
    std::vector<double> staged;
    int64_t kept = 0;
    const auto append = [&](absl::Span<double> rows) -> absl::Status {
      kept += rows.size() / width;
      if (features < width) {
        staged.clear();
        rows = Compact(rows, width, features, [&](const double* row) {
          for (size_t i = features; i < width; ++i) staged.push_back(row[i]);
          return true;
        });
        ABSL_RETURN_IF_ERROR(labels.Append(staged));
      }
      return as_read
                 ? samples.Append(rows)
                 : AppendApplied(rows, info.columns.size(), staged, samples);
    };
    ABSL_RETURN_IF_ERROR(
        Pass(plan_.scan, width, options_.mode, [&](absl::Span<double> rows) {
          return WithContext(append(rows), file_.name());
        }));
    if (kept == 0)
      return InvalidArgument(file_.name(),
                             ": test_fraction leaves none of its ", rows_,
                             " rows in the ", NameOf(options_.mode), " split");

    ABSL_ASSIGN_OR_RETURN(Tensor data, std::move(samples).Finish(
                                           {kept, std::ssize(info.columns)}));
    ABSL_ASSIGN_OR_RETURN(
        Tensor targets,
        std::move(labels).Finish(
            plan_.has_classes ? Shape{kept}
                              : Shape{kept, std::ssize(statistics.targets)}));
    ABSL_ASSIGN_OR_RETURN(const auto changes, CloseCategories());
    // Renumber in blocks of rows, which stay in the CPU's cache from one column
    // to the next.
    const int64_t step = 1 + (16 << 10) / width;
    for (int64_t row = 0; row < kept; row += step) {
      const int64_t count = std::min(step, kept - row);
      for (const auto& [place, numbers] : changes) {
        place < features
            ? Renumber(data.Slice(0, row, count), place, numbers)
            : Renumber(targets.Slice(0, row, count), place - features, numbers);
      }
    }
    if (plan_.has_classes) info.classes = statistics.targets[0].categories;
    return MakeArrayDataset(std::move(data), std::move(targets),
                            std::move(info));
  }

  // A few rows at a time, because one-hot rows may be far wider than `rows`.
  absl::Status AppendApplied(absl::Span<const double> rows, size_t sample_width,
                             std::vector<double>& staged,
                             Output& samples) const {
    constexpr size_t kStagedValues = 4096;
    staged.resize(kStagedValues + sample_width);
    for (size_t at = 0; at < rows.size();) {
      size_t count = 0;
      for (; at < rows.size() && count < kStagedValues; count += sample_width) {
        plan_.statistics.ApplyToRow(&rows[at], &staged[count]);
        at += plan_.statistics.features.size();
      }
      ABSL_RETURN_IF_ERROR(samples.Append({staged.data(), count}));
    }
    return absl::OkStatus();
  }

  std::vector<std::pair<std::string, std::string>> Details() const {
    auto details = file_.Details();
    const auto is_first = [](const csv::ColumnScan& scan) {
      return scan.column == 0;
    };
    if (file_.layout().has_row_names &&
        std::ranges::none_of(plan_.scan.columns, is_first))
      details.emplace_back("row names", "column 1, left out");
    const auto name = [](std::string* out, const ColumnStatistics& column) {
      *out += column.name;
    };
    details.emplace_back(
        "target", plan_.statistics.targets.empty()
                      ? "none"
                      : absl::StrJoin(plan_.statistics.targets, ", ", name));
    return details;
  }

  const csv::TableFile file_;
  TablePlan plan_;
  const CsvOptions& options_;
  const DType dtype_;
  size_t rows_ = 0;            // In both splits, once a pass has counted them.
  std::vector<bool> is_test_;  // Empty while all are training rows.
};

}  // namespace

absl::StatusOr<DatasetPtr> OpenCsv(const std::string& path,
                                   const CsvOptions& options) {
  const DType dtype = options.dtype.value_or(DefaultDType());
  ABSL_RETURN_IF_ERROR(CheckOptions(options, dtype));
  std::optional<TableStatistics> saved;
  if (options.statistics) {
    ABSL_ASSIGN_OR_RETURN(saved, TableStatistics::Load(*options.statistics));
  }
  std::vector<std::string> names;
  for (const auto* columns : {&options.target, &options.features,
                              &options.exclude, &options.categorical}) {
    for (const Column& column : *columns) {
      if (const auto* name = std::get_if<std::string>(&column.key))
        names.push_back(*name);
    }
  }
  ABSL_ASSIGN_OR_RETURN(StoredFile stored,
                        StoredFile::At(path, options.remote));
  ABSL_ASSIGN_OR_RETURN(
      csv::TableFile file,
      csv::TableFile::Open(std::move(stored), options.format, names));
  absl::StatusOr<TablePlan> plan = PlanTable(file, options, dtype, saved);
  if (!plan.ok()) return WithContext(plan.status(), file.name());
  return TableReader(std::move(file), *std::move(plan), options, dtype).Run();
}

Reader CsvReader() {
  return MakeReader<CsvOptions, OpenCsv>(
      "csv", "Any numeric table in delimited text.");
}

}  // namespace headrace
