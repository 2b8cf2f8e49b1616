#include "headrace/datasets/readers/tables/table_plan.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <string>
#include <utility>

#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/table_columns.h"
#include "headrace/datasets/readers/tables/table_fit.h"

namespace headrace {
namespace {

// One-hot encoding a column whose values all differ, such as names, would
// otherwise take memory quadratic in the rows.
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

// By value if all are numbers, so that class 10 follows class 9, and otherwise
// by code point.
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

void Close(csv::Categories& categories, const std::vector<std::string>& texts) {
  for (size_t code = 0; code < texts.size(); ++code)
    categories.codes[std::string(csv::Trim(texts[code]))] = code;
  categories.closed = true;
}

class Planner {
 public:
  Planner(const csv::TableFile& file, const CsvOptions& options, DType dtype,
          const std::optional<TableStatistics>& saved)
      : file_(file),
        columns_(file),
        layout_(file.layout()),
        options_(options),
        dtype_(dtype),
        saved_(saved) {}

  absl::StatusOr<TablePlan> Run() && {
    ABSL_RETURN_IF_ERROR(ChooseColumns());
    for (const csv::ColumnScan& scan : plan_.scan.columns) {
      if (const std::string& name = layout_.names[scan.column]; !IsUtf8(name))
        return DataLoss("line ", layout_.header_line, ", column ",
                        scan.column + 1, ": ", file_.WrongEncoding(name));
    }
    plan_.scan.text_advice = AdviceOnText();
    return std::move(plan_);
  }

 private:
  absl::StatusOr<std::vector<int64_t>> ChooseFeatures(
      const std::vector<int64_t>& targets) {
    ABSL_ASSIGN_OR_RETURN(std::vector<int64_t> features,
                          columns_.Find("features", options_.features));
    ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> excluded,
                          columns_.Find("exclude", options_.exclude));
    std::set<int64_t> others(excluded.begin(), excluded.end());
    if (features.empty()) {
      others.insert(targets.begin(), targets.end());
      if (layout_.has_row_names) others.insert(0);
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
    plan_.scan.drop_incomplete_rows = options_.missing == Missing::kDrop;
    const bool tolerant =
        plan_.scan.drop_incomplete_rows || options_.missing == Missing::kKeep;

    plan_.statistics =
        saved_ ? TableStatistics{saved_->features, {}, saved_->one_hot}
               : TableStatistics{.one_hot = options_.one_hot};
    for (size_t i = 0; i < features.size(); ++i) {
      const bool is_text = !saved_ && text.contains(features[i]);
      if (!saved_)
        plan_.statistics.features.push_back(
            {.name = columns_.label(features[i]),
             .fill = is_text ? std::nullopt : options_.fill_value});
      ColumnStatistics& feature = plan_.statistics.features[i];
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
      ColumnStatistics& target = plan_.statistics.targets.emplace_back(
          ColumnStatistics{columns_.label(column)});
      for (const ColumnStatistics& saved :
           saved_ ? absl::MakeConstSpan(saved_->targets)
                  : absl::Span<const ColumnStatistics>()) {
        if (columns_.FindLabel(saved.name).value_or(-1) == column)
          target.categories = saved.categories;
      }
      plan_.has_classes = targets.size() == 1 &&
                          (text.contains(column) || !target.categories.empty());
      AddScan(
          {.column = column,
           .may_be_missing =
               plan_.has_classes ? plan_.scan.drop_incomplete_rows : tolerant,
           .largest = LargestOf(dtype_)},
          target, text.contains(column));
    }
    return absl::OkStatus();
  }

  // Names every column of text at once, as an option to paste.
  std::string AdviceOnText() const {
    Value::List unlisted, categorical;
    for (const csv::ColumnScan& scan : plan_.scan.columns) {
      if (scan.categories == nullptr && !layout_.holds_text[scan.column])
        continue;
      const std::string& name = layout_.names[scan.column];
      const bool is_named =
          !name.empty() && columns_.Find("", {Column(name)}).ok();
      categorical.push_back(is_named ? Value(name) : Value(scan.column));
      if (scan.categories == nullptr) unlisted.push_back(categorical.back());
    }
    return Printable(absl::StrCat(
        "; the columns ", FormatValue(unlisted),
        " hold text, so set categorical=", FormatValue(categorical),
        ", or list them in exclude"));
  }

  void AddScan(csv::ColumnScan scan, const ColumnStatistics& statistics,
               bool is_text) {
    if (is_text || !statistics.categories.empty())
      scan.categories =
          plan_.categories.emplace_back(std::make_unique<csv::Categories>())
              .get();
    if (!statistics.categories.empty())
      Close(*scan.categories, statistics.categories);
    plan_.scan.columns.push_back(scan);
  }

  const csv::TableFile& file_;
  const TableColumns columns_;
  const csv::Layout& layout_;
  const CsvOptions& options_;
  const DType dtype_;
  const std::optional<TableStatistics>& saved_;
  TablePlan plan_;
};

}  // namespace

std::vector<size_t> TablePlan::OpenCategories() const {
  std::vector<size_t> places;
  for (size_t place = 0; place < scan.columns.size(); ++place) {
    const csv::Categories* known = scan.columns[place].categories;
    if (known != nullptr && !known->closed) places.push_back(place);
  }
  return places;
}

absl::StatusOr<std::vector<TablePlan::Renumbering>> TablePlan::CloseCategories(
    char point) {
  std::vector<Renumbering> changes;
  const size_t features = statistics.features.size();
  for (const size_t place : OpenCategories()) {
    csv::Categories& learnt = *scan.columns[place].categories;
    ColumnStatistics& column = place < features
                                   ? statistics.features[place]
                                   : statistics.targets[place - features];
    for (const auto& entry : learnt.codes)
      column.categories.push_back(entry.first);
    if (column.categories.empty())
      return DataLoss("column ", Quoted(column.name), " has no values");
    if (statistics.one_hot && place < features &&
        column.categories.size() > kMaxOneHotCategories) {
      return DataLoss(
          "column ", Quoted(column.name), " has ", column.categories.size(),
          " categories, and the limit for one_hot is ", kMaxOneHotCategories);
    }
    SortCategories(column.categories, point);
    std::vector<int64_t> numbers(column.categories.size());
    for (int64_t code = 0; code < std::ssize(numbers); ++code)
      numbers[learnt.codes[column.categories[code]]] = code;
    changes.emplace_back(place, std::move(numbers));
    Close(learnt, column.categories);
  }
  return changes;
}

absl::StatusOr<TablePlan> PlanTable(
    const csv::TableFile& file, const CsvOptions& options, DType dtype,
    const std::optional<TableStatistics>& saved) {
  return Planner(file, options, dtype, saved).Run();
}

}  // namespace headrace
