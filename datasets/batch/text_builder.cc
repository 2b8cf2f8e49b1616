#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/batch/field_builder.h"

namespace headrace::internal {
namespace {

class TextBuilder final : public FieldBuilder {
 public:
  TextBuilder(const SamplePlan::Output& output, int64_t rows)
      : output_(output), rows_(rows) {}

  absl::Status Add(int64_t row, Runner& runner,
                   absl::Span<const std::byte> /*upcoming*/) override {
    rows_[row] = std::move(runner.texts(output_));
    return absl::OkStatus();
  }

  absl::StatusOr<BatchField> Finish(const KeptRows& kept) override {
    BatchField field = {.info = output_.info, .offsets = {0}};
    for (const int64_t row : kept.rows) {
      for (std::string& text : rows_[row])
        field.texts.push_back(std::move(text));
      field.offsets.push_back(std::ssize(field.texts));
    }
    return field;
  }

 private:
  const SamplePlan::Output& output_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace

std::unique_ptr<FieldBuilder> MakeTextBuilder(const SamplePlan::Output& output,
                                              int64_t rows) {
  return std::make_unique<TextBuilder>(output, rows);
}

}  // namespace headrace::internal
