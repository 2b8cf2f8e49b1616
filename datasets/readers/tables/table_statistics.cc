#include "headrace/datasets/readers/table_statistics.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>

#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/kernels/cast/cast.h"
#include "nlohmann/json.hpp"

namespace headrace {
namespace {

using Json = nlohmann::json;

constexpr char kFormat[] = "headrace table statistics";
constexpr int kVersion = 1;

Json ColumnsToJson(const std::vector<ColumnStatistics>& columns) {
  Json list = Json::array();
  for (const ColumnStatistics& column : columns) {
    Json& entry = list.emplace_back(Json{{"name", column.name},
                                         {"offset", column.offset},
                                         {"divisor", column.divisor}});
    if (!column.categories.empty()) entry["categories"] = column.categories;
    if (column.fill) entry["fill"] = *column.fill;
  }
  return list;
}

bool IsCategory(const ColumnStatistics& column, double value) {
  return value >= 0 && value < column.categories.size() &&
         value == std::floor(value);
}

// Throws on a missing key or a wrong type.
absl::StatusOr<std::vector<ColumnStatistics>> ColumnsFromJson(
    const Json& list) {
  std::vector<ColumnStatistics> columns;
  for (const Json& entry : list.get_ref<const Json::array_t&>()) {
    ColumnStatistics& column = columns.emplace_back();
    entry.at("name").get_to(column.name);
    entry.at("offset").get_to(column.offset);
    entry.at("divisor").get_to(column.divisor);
    if (entry.contains("categories"))
      entry["categories"].get_to(column.categories);
    if (entry.contains("fill")) column.fill = entry["fill"].get<double>();
    const std::set<std::string_view> distinct(column.categories.begin(),
                                              column.categories.end());
    if (column.divisor == 0 || distinct.size() != column.categories.size() ||
        (!distinct.empty() && !IsCategory(column, column.fill.value_or(0)))) {
      return DataLoss("corrupt table statistics for column ",
                      Quoted(column.name));
    }
  }
  return columns;
}

}  // namespace

absl::StatusOr<TableStatistics> TableStatistics::FromJson(
    std::string_view text) try {
  const Json json = Json::parse(text);
  if (json.at("format").get<std::string>() != kFormat)
    return DataLoss("it is not a file of table statistics");
  if (const int64_t version = json.at("version"); version != kVersion) {
    return DataLoss("the statistics have version ", version,
                    ", but this release reads version ", kVersion);
  }
  TableStatistics statistics{.one_hot = json.at("one_hot").get<bool>()};
  ABSL_ASSIGN_OR_RETURN(statistics.features,
                        ColumnsFromJson(json.at("features")));
  ABSL_ASSIGN_OR_RETURN(statistics.targets,
                        ColumnsFromJson(json.at("targets")));
  return statistics;
} catch (const Json::exception& error) {
  return DataLoss("corrupt table statistics: ",
                  Printable(std::string_view(error.what()).substr(0, 200)));
}

absl::StatusOr<TableStatistics> TableStatistics::Load(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const InputFile file, internal::OpenFileOrUrl(path));
  ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head(kSniffBytes));
  if (Sniff(head).content != Content::kText)
    return WrongContent(file.name(), "table statistics in JSON", head);
  ABSL_ASSIGN_OR_RETURN(const Tensor bytes, file.ReadAll());
  absl::StatusOr<TableStatistics> statistics = FromJson(AsText(bytes));
  if (!statistics.ok()) return WithContext(statistics.status(), file.name());
  return statistics;
}

std::string TableStatistics::ToJson() const {
  const Json json = {{"format", kFormat},
                     {"version", kVersion},
                     {"one_hot", one_hot},
                     {"features", ColumnsToJson(features)},
                     {"targets", ColumnsToJson(targets)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::vector<std::string> TableStatistics::FeatureNames() const {
  std::vector<std::string> names;
  for (const ColumnStatistics& column : features) {
    if (!one_hot || column.categories.empty()) {
      names.push_back(column.name);
      continue;
    }
    for (const std::string& category : column.categories)
      names.push_back(absl::StrCat(column.name, "=", category));
  }
  return names;
}

void TableStatistics::ApplyToRow(const double* row, double* out) const {
  for (const ColumnStatistics& column : features) {
    double value = *row++;
    if (column.fill && std::isnan(value)) value = *column.fill;
    if (!one_hot || column.categories.empty()) {
      *out++ = (value - column.offset) / column.divisor;
      continue;
    }
    std::fill_n(out, column.categories.size(), std::isnan(value) ? value : 0);
    if (!std::isnan(value)) out[static_cast<size_t>(value)] = 1;
    out += column.categories.size();
  }
}

absl::StatusOr<Tensor> TableStatistics::Apply(const Tensor& rows,
                                              DType dtype) const {
  const int64_t width = std::ssize(features);
  if (rows.rank() < 1 || rows.rank() > 2 || rows.shape().back() != width ||
      IsComplex(rows.dtype())) {
    return InvalidArgument("rows: expected real numbers of shape [N,", width,
                           "] or [", width, "], found ", Describe(rows));
  }
  if (!IsFloat(dtype))
    return InvalidArgument("dtype: a table's features are floats, not ",
                           NameOf(dtype));
  ABSL_ASSIGN_OR_RETURN(const Tensor wide, Cast(rows, {DType::kFloat64}));
  Shape shape = rows.shape();
  shape.back() = 0;
  for (const ColumnStatistics& column : features)
    shape.back() +=
        std::max<int64_t>(one_hot ? column.categories.size() : 0, 1);
  ABSL_ASSIGN_OR_RETURN(const Tensor result,
                        Tensor::Allocate(DType::kFloat64, shape));

  const absl::Span<const double> values = wide.values<double>();
  double* out = result.mutable_values<double>().data();
  for (size_t start = 0; start < values.size();
       start += width, out += shape.back()) {
    for (int64_t i = 0; i < width; ++i) {
      const double value = values[start + i];
      if (features[i].categories.empty() || std::isnan(value) ||
          IsCategory(features[i], value))
        continue;
      return InvalidArgument("rows: ", value,
                             " is not the position of a category of ",
                             Quoted(features[i].name));
    }
    ApplyToRow(&values[start], out);
  }
  return Cast(result, {dtype});
}

}  // namespace headrace
