#include "headrace/tools/cli/field_files.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace::cli {
namespace {

// A field's name is a user's text, so it may not lead out of the folder, or to
// the file of another field.
std::string FileStem(std::string_view name) {
  std::string stem;
  for (const char letter : name) {
    if (absl::ascii_isalnum(letter) || letter == '_' || letter == '-') {
      stem += letter;
    } else {
      absl::StrAppendFormat(&stem, "%%%02X", static_cast<uint8_t>(letter));
    }
  }
  return stem;
}

}  // namespace

absl::Status FieldFiles::GrowingArray::Append(const Tensor& rows) {
  if (file.size() == 0) ABSL_RETURN_IF_ERROR(WriteHeader());
  shape[0] += rows.shape()[0];
  return file.Write(AsText(rows));
}

absl::Status FieldFiles::GrowingArray::WriteHeader() {
  ABSL_ASSIGN_OR_RETURN(const std::string header, NpyHeader(dtype, shape));
  return file.WriteAt(0, header);
}

absl::StatusOr<FieldFiles::GrowingArray> FieldFiles::Start(std::string path,
                                                           const Tensor& like) {
  ABSL_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path));
  GrowingArray array = {std::move(path), std::move(file), like.dtype(),
                        like.shape()};
  array.shape[0] = 0;
  return array;
}

absl::StatusOr<FieldFiles> FieldFiles::Create(
    const std::filesystem::path& folder, const BatchField& first) {
  const std::string stem = folder / FileStem(first.info.name);
  const bool is_text = first.info.role == Role::kText;
  ABSL_ASSIGN_OR_RETURN(
      GrowingArray values,
      Start(stem + (is_text ? ".json" : ".npy"), first.values));
  FieldFiles files(first.info, std::move(values));
  if (first.is_list() && !is_text) {
    ABSL_ASSIGN_OR_RETURN(const Tensor zero,
                          Tensor::FromValues<int64_t>({1}, {0}));
    ABSL_ASSIGN_OR_RETURN(GrowingArray offsets,
                          Start(stem + ".offsets.npy", zero));
    ABSL_RETURN_IF_ERROR(
        files.offsets_.emplace(std::move(offsets)).Append(zero));
  }
  return files;
}

bool FieldFiles::Fits(const BatchField& field) const {
  // Entries of unequal shape were flattened.
  if (offsets_ && std::ssize(field.shapes[0]) != field.values.rank())
    return false;
  return entry_shape() == Dims(field.values.shape()).subspan(1);
}

absl::Status FieldFiles::AppendTexts(const BatchField& field) {
  std::string json;
  for (size_t row = 0; row + 1 < field.offsets.size(); ++row) {
    const Value::List texts(field.texts.begin() + field.offsets[row],
                            field.texts.begin() + field.offsets[row + 1]);
    absl::StrAppend(&json, values_.shape[0]++ == 0 ? "[\n" : ",\n",
                    ToJsonLine(info_.shape.empty() ? texts[0] : Value(texts)));
  }
  return values_.file.Write(json);
}

absl::Status FieldFiles::Append(const BatchField& field) {
  if (info_.role == Role::kText) return AppendTexts(field);
  if (offsets_) {
    std::vector<int64_t> ends(field.offsets.begin() + 1, field.offsets.end());
    for (int64_t& end : ends) end += values_.shape[0];
    ABSL_ASSIGN_OR_RETURN(const Tensor rows, Tensor::FromValues<int64_t>(
                                                 {std::ssize(ends)}, ends));
    ABSL_RETURN_IF_ERROR(offsets_->Append(rows));
  }
  return values_.Append(field.values);
}

absl::Status FieldFiles::Finish() {
  ABSL_RETURN_IF_ERROR(info_.role == Role::kText ? values_.file.Write("\n]\n")
                                                 : values_.WriteHeader());
  if (offsets_) {
    ABSL_RETURN_IF_ERROR(offsets_->WriteHeader());
    ABSL_RETURN_IF_ERROR(offsets_->file.Finish());
  }
  return values_.file.Finish();
}

absl::Status FieldFiles::Commit() {
  if (offsets_) ABSL_RETURN_IF_ERROR(offsets_->file.Commit());
  return values_.file.Commit();
}

Report FieldFiles::Describe() const {
  return {{"field", info_.name},
          {"file", values_.path},
          {"shape", ListOf(values_.shape)},
          {"dtype", info_.role == Role::kText ? "str" : NameOf(values_.dtype)},
          {"offsets", offsets_ ? Value(offsets_->path) : Value()}};
}

}  // namespace headrace::cli
