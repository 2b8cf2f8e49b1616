#include "headrace/datasets/readers/tables/table_doubts.h"

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/strings/str_join.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/readers/tables/spelling.h"

namespace headrace {
namespace {

bool CountsFromTheEnd(const CsvOptions& options) {
  for (const auto* columns : {&options.target, &options.features,
                              &options.exclude, &options.categorical}) {
    for (const Column& column : *columns) {
      const auto* position = std::get_if<int64_t>(&column.key);
      if (position != nullptr && *position < 0) return true;
    }
  }
  return false;
}

}  // namespace

void ReportDoubts(const csv::TableFile& file, const TablePlan& plan,
                  const CsvOptions& options, int64_t left_out_line,
                  DatasetInfo& info) {
  const auto doubt = [&](std::string_view key, const std::string& cause,
                         std::string_view cure) {
    info.details.emplace_back(key, cause);
    Warn(absl::StrCat(file.name(), ": ", cause, ". ", cure));
  };
  const csv::Layout& layout = file.layout();
  if (layout.first_row_may_be_header) {
    doubt("doubtful header",
          absl::StrCat("line ", layout.data_line,
                       " is read as data, but may be a header of numbers"),
          "Set header to True or False");
  }
  if (layout.has_empty_last_column && CountsFromTheEnd(options)) {
    doubt("empty last column",
          absl::StrCat("the last column is empty and does not count, so "
                       "position -1 means position ",
                       layout.names.size() - 1),
          "Give positions from 0 to be sure");
  }
  if (left_out_line > 0) {
    doubt("empty rows",
          absl::StrCat(
              "empty rows among the data are left out, the first on line ",
              left_out_line),
          "Set keep_empty_rows=True if they are missing values, or else False");
  }

  std::vector<std::string> words, twins;
  const TableStatistics& statistics = plan.statistics;
  const size_t features = statistics.features.size();
  for (size_t place = 0; place < plan.scan.columns.size(); ++place) {
    const csv::Categories* categories = plan.scan.columns[place].categories;
    if (categories == nullptr) continue;
    const ColumnStatistics& column = place < features
                                         ? statistics.features[place]
                                         : statistics.targets[place - features];
    const std::string where = " in column " + Quoted(column.name);
    for (const std::string& word : categories->taken_for_missing)
      words.push_back(Quoted(word) + where);
    if (const auto pair = FindTwins(column.categories))
      twins.push_back(absl::StrCat(Quoted(pair->first), " and ",
                                   Quoted(pair->second), where));
  }
  if (!words.empty()) {
    doubt("words taken for missing",
          "a missing value is read for " + absl::StrJoin(words, ", "),
          "Set missing_values to just the words that mean that, or to [] if "
          "these are categories");
  }
  if (!twins.empty()) {
    doubt("similar categories",
          "categories that differ only in letter case or Unicode form are kept "
          "apart: " +
              absl::StrJoin(twins, "; "),
          "If they are one, spell them alike in the file");
  }
}

}  // namespace headrace
