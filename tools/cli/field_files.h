#ifndef HEADRACE_TOOLS_CLI_FIELD_FILES_H_
#define HEADRACE_TOOLS_CLI_FIELD_FILES_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/tools/cli/report.h"

namespace headrace::cli {

// The files of one field, which grow batch by batch: NAME.npy; for a list also
// NAME.offsets.npy; and for text NAME.json, a list with an entry for each
// sample. None appears before Commit().
class FieldFiles {
 public:
  static absl::StatusOr<FieldFiles> Create(const std::filesystem::path& folder,
                                           const BatchField& first);

  // The shape of a sample, or of an object, that Append() needs.
  Dims entry_shape() const { return Dims(values_.shape).subspan(1); }
  bool Fits(const BatchField& field) const;

  absl::Status Append(const BatchField& field);

  // Finish the files of all fields, and then commit them.
  absl::Status Finish();
  absl::Status Commit();

  // Its field, file, shape and dtype, and its file of offsets.
  Report Describe() const;

 private:
  // Its header is rewritten at the end, with the row count.
  struct GrowingArray {
    absl::Status Append(const Tensor& rows);
    absl::Status WriteHeader();

    std::string path;
    OutputFile file;
    DType dtype;
    Shape shape;
  };

  static absl::StatusOr<GrowingArray> Start(std::string path,
                                            const Tensor& like);
  absl::Status AppendTexts(const BatchField& field);

  FieldFiles(FieldInfo info, GrowingArray values)
      : info_(std::move(info)), values_(std::move(values)) {}

  FieldInfo info_;
  GrowingArray values_;  // For text, only its file and its count are used.
  std::optional<GrowingArray> offsets_;
};

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_FIELD_FILES_H_
