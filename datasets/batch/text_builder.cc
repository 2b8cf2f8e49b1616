#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/batch/field_builder.h"

namespace headrace::internal {
namespace {

class TextBuilder final : public FieldBuilder {
 public:
  explicit TextBuilder(const Task& task)
      : FieldBuilder(task), rows_(task.rows) {}

  absl::Status Add(int64_t row, Sample& sample,
                   absl::Span<const std::byte> /*upcoming*/) override {
    rows_[row] = std::move(sample.slot->entries()[task_.field].texts);
    return absl::OkStatus();
  }

  absl::StatusOr<BatchField> Finish(const KeptRows& kept) override {
    BatchField field = {.info = task_.info, .offsets = {0}};
    for (const int64_t row : kept.rows) {
      for (std::string& text : rows_[row])
        field.texts.push_back(std::move(text));
      field.offsets.push_back(std::ssize(field.texts));
    }
    return field;
  }

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace

std::unique_ptr<FieldBuilder> MakeTextBuilder(const FieldBuilder::Task& task) {
  return std::make_unique<TextBuilder>(task);
}

}  // namespace headrace::internal
