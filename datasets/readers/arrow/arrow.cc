#include "headrace/datasets/readers/arrow/arrow.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_join.h"
#include "datasets/readers/arrow/hugging_face.h"
#include "datasets/readers/arrow/sources.h"

namespace headrace {
namespace {

using arrow::Column;

absl::StatusOr<std::vector<Column>> Choose(
    std::vector<Column> all,
    const std::optional<std::vector<std::string>>& names) {
  if (!names) {
    // pandas writes the row numbers of a filtered frame under such names.
    std::erase_if(all, [](const Column& column) {
      return column.name().starts_with("__index_level_");
    });
    return all;
  }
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

// The options under which an Image gives the pixels that its library gives.
// What the caller has stated stays.
absl::StatusOr<ArrowOptions> OptionsFor(const arrow::Feature& feature,
                                        ArrowOptions options) {
  ImageOptions& image = options.photos.image;
  if (!feature.is_decoded_image) return options;
  image.exif_orientation = image.exif_orientation.value_or(true);
  if (feature.mode.empty() || image.color) return options;
  if (feature.mode != "L" && feature.mode != "RGB" && feature.mode != "RGBA") {
    return InvalidArgument(
        "images are not converted to its mode ", Quoted(feature.mode),
        ". Give color='unchanged' for the files' own bands, or color='rgb'");
  }
  image.color = feature.mode == "L"     ? Color::kGray
                : feature.mode == "RGB" ? Color::kRgb
                                        : Color::kRgba;
  return options;
}

// The classes of the labels, or else of the first column that has any.
std::vector<std::string> FindClasses(
    const std::vector<arrow::Feature>& features,
    const std::vector<NamedSource>& fields) {
  std::vector<std::string> classes;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::vector<std::string>& own = features[i].classes;
    const Tensor* labels = fields[i].source->stacked();
    if (labels != nullptr && labels->rank() == 1 &&
        labels->dtype() == DType::kInt64) {
      // A test split hides its labels as -1.
      const bool are_known =
          std::ranges::all_of(labels->values<int64_t>(), [&own](int64_t label) {
            return label >= -1 && label < std::ssize(own);
          });
      return are_known ? own : std::vector<std::string>();
    }
    if (classes.empty()) classes = own;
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
  clues.reserve(columns.size());
  for (const Column& column : columns)
    clues.push_back(arrow::ClueOf(table, column, options.photos.remote));
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<FieldInfo> roles,
      internal::FindRoles(clues, options.roles, options.strict_roles));
  const std::vector<arrow::Feature> features =
      arrow::FeaturesOf(*table, columns);
  std::vector<NamedSource> fields;
  for (size_t i = 0; i < columns.size(); ++i) {
    arrow::Feature feature = features[i];
    if (roles[i].role != Role::kImage) feature.mode.clear();
    absl::StatusOr<ArrowOptions> own = OptionsFor(feature, options);
    // Only the library that would decode a mask turns it.
    if (own.ok() && roles[i].role == Role::kMask && !feature.is_decoded_image)
      own->photos.image.exif_orientation = false;
    absl::StatusOr<FieldSourcePtr> source =
        own.ok() ? arrow::SourceOf(table, columns[i], roles[i], *own)
                 : own.status();
    ABSL_RETURN_IF_ERROR(WithContext(
        source.status(), "the column " + Quoted(columns[i].name())));
    fields.push_back({columns[i].name(), *std::move(source)});
  }
  DatasetInfo info = {
      .kind = "arrow",
      .dtype = options.photos.dtype,
      .classes = options.classes.value_or(FindClasses(features, fields))};
  return MakeFieldDataset(std::move(fields), std::move(info));
}

}  // namespace headrace
