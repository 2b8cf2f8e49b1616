#include "headrace/tools/cli/field_summary.h"

#include <algorithm>
#include <utility>

#include "headrace/kernels/cast/cast.h"

namespace headrace::cli {
namespace {

double Share(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

FieldSummary::FieldSummary(const DatasetInfo& info) : info_(info) {
  // The rest of the report says all that there is to say of a pair.
  if (info.is_pair) return;
  for (const FieldInfo& field : info.fields) fields_.push_back({field});
}

absl::Status FieldSummary::CountIds(const Tensor& masks, Field& field) {
  if (IsFloat(masks.dtype()) || IsComplex(masks.dtype()))
    return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const Tensor wide, Cast(masks, {DType::kInt64}));
  const absl::Span<const int64_t> ids = wide.values<int64_t>();
  for (auto run = ids.begin(); run != ids.end();) {
    const auto end =
        std::find_if(run, ids.end(), [run](int64_t id) { return id != *run; });
    field.pixels_by_id[*run] += end - run;
    run = end;
  }
  return absl::OkStatus();
}

absl::Status FieldSummary::Add(const Batch& batch) {
  for (size_t i = 0; i < fields_.size(); ++i) {
    const BatchField& given = batch.fields[i];
    Field& field = fields_[i];
    for (int64_t row = 0; row < batch.size(); ++row) {
      if (given.is_list()) {
        const int64_t count = given.info.role == Role::kText
                                  ? given.offsets[row + 1] - given.offsets[row]
                                  : given.shapes[row][0];
        field.total += count;
        field.most = std::max(field.most, count);
        field.samples_without += count == 0 ? 1 : 0;
      }
      if (given.info.role == Role::kText) continue;
      const Shape shape = given.Row(row).shape();
      if (samples_ + row == 0) field.info.shape = shape;
      for (size_t axis = 0;
           axis < std::min(shape.size(), field.info.shape.size()); ++axis) {
        if (field.info.shape[axis] != shape[axis])
          field.info.shape[axis] = kVaries;
      }
      field.info.dtype = given.values.dtype();
    }
    for (const std::string& text : given.texts) {
      if (field.first_text.empty()) field.first_text = text;
      field.text_bytes += std::ssize(text);
    }
    if (given.info.role == Role::kMask && !given.info.is_per_object())
      ABSL_RETURN_IF_ERROR(CountIds(given.values, field));
  }
  samples_ += batch.size();
  return absl::OkStatus();
}

void FieldSummary::Describe(Report& report) const {
  if (fields_.empty()) return;
  Value::List fields, objects, classes, texts;
  for (const Field& field : fields_) {
    const FieldInfo& info = field.info;
    const bool is_text = info.role == Role::kText;
    fields.push_back(Report{{"name", info.name},
                            {"role", NameOf(info.role)},
                            {"dtype", is_text ? "str" : NameOf(info.dtype)},
                            {"shape", SizesOf(info.shape)}});
    if (info.role == Role::kBoxes) {
      objects.push_back(
          Report{{"field", info.name},
                 {"boxes", field.total},
                 {"mean_per_sample", Share(field.total, samples_)},
                 {"most_per_sample", field.most},
                 {"samples_without", field.samples_without}});
    }
    if (is_text) {
      texts.push_back(
          Report{{"field", info.name},
                 {"texts", field.total},
                 {"mean_bytes", Share(field.text_bytes, field.total)},
                 {"first", field.first_text}});
    }
    int64_t pixels = 0;
    for (const auto& [id, count] : field.pixels_by_id) pixels += count;
    for (const auto& [id, count] : field.pixels_by_id) {
      const bool is_named = id >= 0 && id < std::ssize(info_.classes);
      classes.push_back(Report{{"field", info.name},
                               {"id", id},
                               {"class", is_named ? info_.classes[id] : ""},
                               {"pixels", count},
                               {"share", Share(count, pixels)}});
    }
  }
  report.emplace_back("fields", std::move(fields));
  report.emplace_back("objects", std::move(objects));
  report.emplace_back("mask_classes", std::move(classes));
  report.emplace_back("texts", std::move(texts));
}

Value::List SizesOf(Dims shape) {
  Value::List sizes;
  for (const int64_t size : shape)
    sizes.push_back(size == kVaries ? Value() : Value(size));
  return sizes;
}

}  // namespace headrace::cli
