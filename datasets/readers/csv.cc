#include "headrace/datasets/readers/csv.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/core/permutation.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/codecs/csv/table_file.h"
#include "headrace/datasets/io/output_file.h"
#include "headrace/datasets/readers/table_columns.h"
#include "headrace/datasets/readers/table_fit.h"
#include "headrace/datasets/readers/table_statistics.h"
#include "headrace/kernels/cast/elements.h"

namespace headrace {
namespace {

// One-hot encoding of a column of names would otherwise square the memory.
constexpr size_t kMaxOneHotCategories = 10000;

// The largest value that does not round to infinity.
double LargestOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
      return std::nextafter(65520.0, 0);
    case DType::kBFloat16:
      return 0x1.fefffep127;
    case DType::kFloat32:
      return std::nextafter(0x1.ffffffp127, 0);
    default:
      return std::numeric_limits<double>::max();
  }
}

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

// The passes over one file. Each scanned row is the features, then the targets.
class TableReader {
 public:
  TableReader(csv::TableFile file, const CsvOptions& options, DType dtype,
              std::optional<TableStatistics> saved)
      : file_(std::move(file)),
        columns_(file_.layout().names),
        options_(options),
        dtype_(dtype),
        saved_(std::move(saved)) {}

  absl::StatusOr<DatasetPtr> Run() && {
    ABSL_RETURN_IF_ERROR(WithContext(ChooseColumns(), file_.name()));

    const bool learns_categories = std::ranges::any_of(
        categories_, [](const auto& entry) { return !entry.second.closed; });
    if (options_.test_fraction > 0 || learns_categories ||
        (!saved_ && NeedsFit({}, options_)))
      ABSL_RETURN_IF_ERROR(Survey());
    std::vector<size_t> to_fit;
    for (size_t i = 0; !saved_ && i < feature_count(); ++i) {
      if (NeedsFit(statistics_.features[i], options_)) to_fit.push_back(i);
    }
    ABSL_RETURN_IF_ERROR(Fit(to_fit));
    ABSL_ASSIGN_OR_RETURN(DatasetPtr dataset, Collect());
    if (options_.save_statistics)
      ABSL_RETURN_IF_ERROR(
          WriteFile(*options_.save_statistics, statistics_.ToJson()));
    return dataset;
  }

 private:
  size_t feature_count() const { return statistics_.features.size(); }
  size_t width() const { return scan_.columns.size(); }
  ColumnStatistics& StatisticsAt(size_t i) {
    return i < feature_count() ? statistics_.features[i]
                               : statistics_.targets[i - feature_count()];
  }
  bool IsTest(size_t row) const {
    return row < is_test_.size() && is_test_[row];
  }

  absl::StatusOr<std::vector<int64_t>> ChooseFeatures(
      const std::vector<int64_t>& targets) {
    ABSL_ASSIGN_OR_RETURN(std::vector<int64_t> features,
                          columns_.Find("features", options_.features));
    ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> excluded,
                          columns_.Find("exclude", options_.exclude));
    std::set<int64_t> others(excluded.begin(), excluded.end());
    if (features.empty()) {
      others.insert(targets.begin(), targets.end());
      if (file_.layout().has_row_names) others.insert(0);
      for (int64_t column = 0; column < columns_.size(); ++column)
        features.push_back(column);
    }
    std::erase_if(features,
                  [&](int64_t column) { return others.contains(column); });
    if (!saved_) return features;

    std::vector<int64_t> saved;
    for (const ColumnStatistics& column : saved_->features) {
      const absl::StatusOr<int64_t> found = columns_.FindLabel(column.name);
      if (!found.ok())
        return DataLoss("it lacks a feature of the statistics: ",
                        found.status().message());
      saved.push_back(*found);
    }
    if (!options_.features.empty() && features != saved)
      return InvalidArgument("features: they are not those of the statistics");
    return saved;
  }

  absl::Status ChooseColumns() {
    ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> targets,
                          columns_.Find("target", options_.target));
    ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> features,
                          ChooseFeatures(targets));
    ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> text_list,
                          columns_.Find("categorical", options_.categorical));
    if (features.empty())
      return InvalidArgument("features: no column is left to be one");
    const std::set<int64_t> text(text_list.begin(), text_list.end());
    const bool fills = options_.missing == Missing::kFill;
    scan_.drop_incomplete_rows = options_.missing == Missing::kDrop;
    const bool tolerant =
        scan_.drop_incomplete_rows || options_.missing == Missing::kKeep;

    statistics_ = saved_
                      ? TableStatistics{saved_->features, {}, saved_->one_hot}
                      : TableStatistics{.one_hot = options_.one_hot};
    for (size_t i = 0; i < features.size(); ++i) {
      const bool is_text = !saved_ && text.contains(features[i]);
      if (!saved_)
        statistics_.features.push_back(
            {.name = columns_.label(features[i]),
             .fill = is_text ? std::nullopt : options_.fill_value});
      ColumnStatistics& feature = statistics_.features[i];
      if (saved_ && tolerant) feature.fill.reset();
      const bool scaled = saved_ ? feature.offset != 0 || feature.divisor != 1
                                 : options_.scale.has_value();
      AddScan({.column = features[i],
               .may_be_missing =
                   tolerant || (saved_ ? feature.fill.has_value() : fills),
               .largest = LargestOf(scaled ? DType::kFloat64 : dtype_),
               .may_be_infinite = saved_ || !NeedsFit({}, options_)},
              feature, is_text);
    }

    for (const int64_t column : targets) {
      if (std::ranges::find(features, column) != features.end())
        return InvalidArgument("target: ", Quoted(columns_.label(column)),
                               " is also a feature");
      ColumnStatistics& target = statistics_.targets.emplace_back(
          ColumnStatistics{columns_.label(column)});
      for (const ColumnStatistics& saved :
           saved_ ? absl::MakeConstSpan(saved_->targets)
                  : absl::Span<const ColumnStatistics>()) {
        if (columns_.FindLabel(saved.name).value_or(-1) == column)
          target.categories = saved.categories;
      }
      has_classes_ = targets.size() == 1 &&
                     (text.contains(column) || !target.categories.empty());
      AddScan({.column = column,
               .may_be_missing =
                   has_classes_ ? scan_.drop_incomplete_rows : tolerant,
               .largest = LargestOf(dtype_)},
              target, text.contains(column));
    }
    return absl::OkStatus();
  }

  void AddScan(csv::ColumnScan scan, const ColumnStatistics& statistics,
               bool is_text) {
    if (is_text || !statistics.categories.empty())
      scan.categories = &categories_[width()];
    if (!statistics.categories.empty())
      Close(*scan.categories, statistics.categories);
    scan_.columns.push_back(scan);
  }

  static void Close(csv::Categories& categories,
                    const std::vector<std::string>& texts) {
    for (size_t code = 0; code < texts.size(); ++code)
      categories.codes[texts[code]] = code;
    categories.closed = true;
  }

  // Counts the rows, draws the split and learns the categories. Those come from
  // both splits, so that both give a text the same number.
  absl::Status Survey() {
    int64_t rows = 0;
    ABSL_RETURN_IF_ERROR(
        file_.ReadRows(scan_, [&](absl::Span<double> values) -> absl::Status {
          rows += values.size() / width();
          return absl::OkStatus();
        }));
    if (rows == 0) return NoRows();
    const int64_t test_rows = std::llround(options_.test_fraction * rows);
    training_rows_ = rows - test_rows;
    is_test_.resize(rows);
    const Permutation draw(rows, RandomStream(options_.seed));
    for (int64_t i = 0; i < test_rows; ++i) is_test_[draw[i]] = true;

    for (auto& [i, categories] : categories_) {
      if (categories.closed) continue;
      ColumnStatistics& column = StatisticsAt(i);
      for (const auto& entry : categories.codes)
        column.categories.push_back(entry.first);
      if (column.categories.empty())
        return DataLoss(file_.name(), ": column ", Quoted(column.name),
                        " has no values");
      if (statistics_.one_hot && i < feature_count() &&
          column.categories.size() > kMaxOneHotCategories) {
        return DataLoss(file_.name(), ": column ", Quoted(column.name), " has ",
                        column.categories.size(),
                        " categories, and the limit for one_hot is ",
                        kMaxOneHotCategories);
      }
      SortCategories(column.categories, file_.layout().point);
      Close(categories, column.categories);
    }
    return absl::OkStatus();
  }

  // Holds the columns in float64, but only as many at a time as fit in the
  // memory that the result will take anyway.
  absl::Status Fit(absl::Span<const size_t> features) {
    constexpr int64_t kAlwaysAffordable = 4 << 20;
    const int64_t column_bytes =
        std::max<int64_t>(training_rows_, 1) * sizeof(double);
    const size_t at_once = std::max<size_t>(
        {1,
         (feature_count() * SizeOf(dtype_) + sizeof(double) - 1) /
             sizeof(double),
         static_cast<size_t>(kAlwaysAffordable / column_bytes)});
    for (size_t start = 0; start < features.size(); start += at_once) {
      const absl::Span<const size_t> group = features.subspan(start, at_once);
      ABSL_ASSIGN_OR_RETURN(const Tensor memory,
                            AllocateBytes(column_bytes * std::ssize(group)));
      const auto column =
          [&, first = reinterpret_cast<double*>(memory.mutable_data())](
              size_t i) { return first + i * training_rows_; };
      std::vector<int64_t> counts(group.size());
      size_t row = 0;
      ABSL_RETURN_IF_ERROR(
          file_.ReadRows(scan_, [&](absl::Span<double> values) -> absl::Status {
            for (size_t at = 0; at < values.size(); at += width()) {
              if (row >= is_test_.size()) return Changed();
              if (is_test_[row++]) continue;
              for (size_t i = 0; i < group.size(); ++i) {
                if (const double value = values[at + group[i]];
                    !std::isnan(value))
                  column(i)[counts[i]++] = value;
              }
            }
            return absl::OkStatus();
          }));
      for (size_t i = 0; i < group.size(); ++i) {
        ABSL_RETURN_IF_ERROR(
            WithContext(FitColumn(absl::MakeSpan(column(i), counts[i]),
                                  options_, statistics_.features[group[i]]),
                        file_.name()));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<DatasetPtr> Collect() {
    DatasetInfo info{.kind = "csv",
                     .dtype = dtype_,
                     .columns = statistics_.FeatureNames(),
                     .details = Details()};
    if (options_.test_fraction > 0) info.split = NameOf(options_.mode);
    if (has_classes_) info.classes = statistics_.targets[0].categories;
    const bool as_read = std::ranges::all_of(
        statistics_.features, [&](const ColumnStatistics& column) {
          return column.offset == 0 && column.divisor == 1 && !column.fill &&
                 (column.categories.empty() || !statistics_.one_hot);
        });

    // Rows wait in `staged`, so that they are cast many at a time.
    constexpr size_t kStagedValues = 4096;
    const size_t sample_width = info.columns.size();
    Output samples(dtype_), labels(has_classes_ ? DType::kInt64 : dtype_);
    std::vector<double> staged(kStagedValues + sample_width), staged_labels;
    size_t waiting = 0, row = 0;
    int64_t kept = 0;
    const auto flush = [&] {
      absl::Status status =
          samples.Append({staged.data(), std::exchange(waiting, 0)});
      status.Update(labels.Append(staged_labels));
      staged_labels.clear();
      return WithContext(status, file_.name());
    };
    ABSL_RETURN_IF_ERROR(
        file_.ReadRows(scan_, [&](absl::Span<double> values) -> absl::Status {
          for (const double* at = values.begin(); at < values.end();
               at += width()) {
            if (IsTest(row++) != (options_.mode == Split::kTest)) continue;
            if (as_read) {
              std::copy_n(at, sample_width, &staged[waiting]);
            } else {
              statistics_.ApplyToRow(at, &staged[waiting]);
            }
            for (size_t i = feature_count(); i < width(); ++i)
              staged_labels.push_back(at[i]);
            ++kept;
            if ((waiting += sample_width) >= kStagedValues)
              ABSL_RETURN_IF_ERROR(flush());
          }
          return absl::OkStatus();
        }));
    ABSL_RETURN_IF_ERROR(flush());
    if (!is_test_.empty() && row != is_test_.size()) return Changed();
    if (row == 0) return NoRows();
    if (kept == 0)
      return InvalidArgument(file_.name(),
                             ": test_fraction leaves none of its ", row,
                             " rows in the ", NameOf(options_.mode), " split");

    ABSL_ASSIGN_OR_RETURN(Tensor data, std::move(samples).Finish(
                                           {kept, std::ssize(info.columns)}));
    ABSL_ASSIGN_OR_RETURN(
        Tensor targets,
        std::move(labels).Finish(
            has_classes_ ? Shape{kept}
                         : Shape{kept, std::ssize(statistics_.targets)}));
    return MakeArrayDataset(std::move(data), std::move(targets),
                            std::move(info));
  }

  std::vector<std::pair<std::string, std::string>> Details() const {
    auto details = file_.Details();
    const auto is_first = [](const csv::ColumnScan& scan) {
      return scan.column == 0;
    };
    if (file_.layout().has_row_names &&
        std::ranges::none_of(scan_.columns, is_first))
      details.emplace_back("row names", "column 1, left out");
    const auto name = [](std::string* out, const ColumnStatistics& column) {
      *out += column.name;
    };
    details.emplace_back("target",
                         statistics_.targets.empty()
                             ? "none"
                             : absl::StrJoin(statistics_.targets, ", ", name));
    return details;
  }

  absl::Status NoRows() const {
    return DataLoss(file_.name(), scan_.drop_incomplete_rows
                                      ? ": each of its rows has a missing value"
                                      : ": it has no rows");
  }
  absl::Status Changed() const {
    return DataLoss(file_.name(), ": it changed while it was being read");
  }

  const csv::TableFile file_;
  const TableColumns columns_;
  const CsvOptions& options_;
  const DType dtype_;
  const std::optional<TableStatistics> saved_;

  TableStatistics statistics_;
  csv::Scan scan_;
  std::map<size_t, csv::Categories>
      categories_;  // By position in a scanned row.
  bool has_classes_ = false;
  std::vector<bool> is_test_;  // Empty without a survey.
  int64_t training_rows_ = 0;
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
  ABSL_ASSIGN_OR_RETURN(
      csv::TableFile file,
      csv::TableFile::Open(StoredFile(path), options.format, names));
  return TableReader(std::move(file), options, dtype, std::move(saved)).Run();
}

Reader CsvReader() {
  return MakeReader<CsvOptions, OpenCsv>(
      "csv", "Any numeric table in delimited text.");
}

}  // namespace headrace
