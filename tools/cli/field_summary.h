#ifndef HEADRACE_TOOLS_CLI_FIELD_SUMMARY_H_
#define HEADRACE_TOOLS_CLI_FIELD_SUMMARY_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/dataset.h"
#include "headrace/tools/cli/report.h"

namespace headrace::cli {

// What `inspect` says of named fields.
class FieldSummary {
 public:
  explicit FieldSummary(const DatasetInfo& info);

  absl::Status Add(const Batch& batch);

  // Adds the tables "fields", "objects", "mask_classes" and "texts".
  void Describe(Report& report) const;

 private:
  struct Field {
    FieldInfo info;  // As the batches have it.
    // Of the objects or the texts in each sample.
    int64_t total = 0, most = 0, samples_without = 0;
    std::map<int64_t, int64_t> pixels_by_id;
    int64_t text_bytes = 0;
    std::string first_text;
  };

  static absl::Status CountIds(const Tensor& masks, Field& field);

  const DatasetInfo& info_;
  std::vector<Field> fields_;
  int64_t samples_ = 0;
};

// With None for an axis that varies.
Value::List SizesOf(Dims shape);

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_FIELD_SUMMARY_H_
