#include "headrace/datasets/readers/arrow/arrow.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_join.h"
#include "datasets/readers/arrow/sources.h"
#include "headrace/datasets/codecs/sniff.h"
#include "headrace/datasets/readers/fields/roles.h"
#include "nlohmann/json.hpp"

namespace headrace {
namespace {

using arrow::Column;

absl::StatusOr<std::vector<Column>> Choose(
    std::vector<Column> all,
    const std::optional<std::vector<std::string>>& names) {
  if (!names) return all;
  std::vector<Column> chosen;
  for (const std::string& name : *names) {
    const size_t before = chosen.size();
    std::ranges::copy_if(
        all, std::back_inserter(chosen), [&name](const Column& column) {
          return column.name() == name || column.members()[0] == name;
        });
    if (chosen.size() > before) continue;
    return InvalidArgument(
        "columns: there is no ", Quoted(name), ", only ",
        absl::StrJoin(all, ", ", [](std::string* out, const Column& column) {
          *out += Quoted(column.name());
        }));
  }
  return chosen;
}

// Some rows may be bad, so one of the first will do.
bool HoldsImages(const arrow::Table& table, const Column& column) {
  if (column.kind() != Column::Kind::kBinary || column.rank() > 0) return false;
  constexpr int64_t kMostTries = 16;
  for (int64_t i = 0; i < std::min(table.size(), kMostTries); ++i) {
    const absl::StatusOr<Column::Values> values = column.Find(table.Row(i));
    if (values.ok() &&
        Sniff(column.Bytes(*values, 0).value_or("").substr(0, kSniffBytes))
                .content == Content::kImage)
      return true;
  }
  return column.members().back() == "bytes" ||
         internal::RoleNamedBy(column.name()).has_value();
}

// The names of a ClassLabel, through any lists around it.
std::vector<std::string> ClassesOf(const nlohmann::json& features,
                                   const Column& column) {
  const nlohmann::json* at = &features;
  const auto enter_lists = [&at] {
    while ((at->is_array() && !at->empty()) ||
           (at->contains("feature") && at->contains("_type")))
      at = at->is_array() ? &at->front() : &(*at)["feature"];
  };
  for (const std::string& member : column.members()) {
    enter_lists();
    if (!at->contains(member)) return {};
    at = &(*at)[member];
  }
  enter_lists();
  std::vector<std::string> names;
  if (!at->contains("names") || !(*at)["names"].is_array()) return names;
  for (const nlohmann::json& name : (*at)["names"])
    names.push_back(name.is_string() ? name.get<std::string>() : "");
  return names;
}

// Those of the labels, or else of the first column that has any.
std::vector<std::string> FindClasses(const arrow::Table& table,
                                     const std::vector<Column>& columns,
                                     const std::vector<NamedSource>& fields) {
  const auto metadata = nlohmann::json::parse(
      table.Metadata("huggingface"), nullptr, /*allow_exceptions=*/false);
  if (!metadata.contains("info") || !metadata["info"].contains("features"))
    return {};
  std::vector<std::string> classes;
  for (size_t i = 0; i < columns.size(); ++i) {
    std::vector<std::string> own =
        ClassesOf(metadata["info"]["features"], columns[i]);
    const Tensor* labels = fields[i].source->stacked();
    if (labels != nullptr && labels->rank() == 1 &&
        labels->dtype() == DType::kInt64) {
      // A test split hides its labels as -1.
      const bool are_known =
          std::ranges::all_of(labels->values<int64_t>(), [&own](int64_t label) {
            return label >= 0 && label < std::ssize(own);
          });
      return are_known ? own : std::vector<std::string>();
    }
    if (classes.empty()) classes = std::move(own);
  }
  return classes;
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenArrow(ArrowArrayStream* stream,
                                     const ArrowOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const std::shared_ptr<const arrow::Table> table,
                        arrow::Table::Read(stream));
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Column> columns,
      Choose(Column::AllOf(table->schema()), options.columns));
  std::vector<internal::RoleClue> clues;
  for (const Column& column : columns) {
    const bool is_text = column.kind() == Column::Kind::kText,
               is_image = HoldsImages(*table, column);
    clues.push_back({column.name(),
                     is_text    ? Role::kText
                     : is_image ? Role::kImage
                                : Role::kArray,
                     is_image || (!is_text && column.rank() >= 2),
                     column.rank() > 0});
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<FieldInfo> roles,
                        internal::FindRoles(clues, options.roles));
  std::vector<NamedSource> fields;
  for (size_t i = 0; i < columns.size(); ++i) {
    absl::StatusOr<FieldSourcePtr> source =
        arrow::SourceOf(table, columns[i], roles[i], options);
    ABSL_RETURN_IF_ERROR(WithContext(
        source.status(), "the column " + Quoted(columns[i].name())));
    fields.push_back({columns[i].name(), *std::move(source)});
  }
  DatasetInfo info = {.kind = "arrow",
                      .dtype = options.photos.dtype.value_or(DefaultDType()),
                      .classes = FindClasses(*table, columns, fields)};
  return MakeFieldDataset(std::move(fields), std::move(info));
}

}  // namespace headrace
