#include "headrace/datasets/arrays.h"

#include <memory>
#include <optional>
#include <utility>

#include "headrace/datasets/labels.h"
#include "headrace/datasets/stacked_rows.h"

namespace headrace {
namespace {

using internal::ClassLabels;
using internal::StackedRows;

class ArrayDataset final : public Dataset {
 public:
  ArrayDataset(DatasetInfo info, StackedRows data, StackedRows labels,
               std::optional<ClassLabels> classes)
      : Dataset(std::move(info)),
        data_(std::move(data)),
        labels_(std::move(labels)),
        classes_(std::move(classes)) {}

  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    slot.field(0).Show(data_[index]);
    if (classes_) {
      slot.field(1).SetInteger((*classes_)(index));
    } else {
      slot.field(1).Show(labels_[index]);
    }
    return absl::OkStatus();
  }

  absl::Span<const std::byte> Prefetch(int64_t index) const override {
    __builtin_prefetch(labels_.Head(index).data());
    return data_.Head(index);
  }

 private:
  const StackedRows data_, labels_;
  const std::optional<ClassLabels> classes_;
};

FieldInfo FieldOfRows(const char* name, const Tensor& rows) {
  return {name, Role::kArray, rows.dtype(),
          Shape(rows.shape().begin() + 1, rows.shape().end())};
}

}  // namespace

absl::StatusOr<DatasetPtr> MakeArrayDataset(Tensor data, Tensor labels,
                                            DatasetInfo info) {
  if (data.rank() == 0 || labels.rank() == 0 ||
      data.shape()[0] != labels.shape()[0]) {
    return InvalidArgument("data of shape ", FormatShape(data.shape()),
                           " and labels of shape ", FormatShape(labels.shape()),
                           " must have a first axis of the same size");
  }
  if (info.kind.empty()) info.kind = "arrays";
  info.size = data.shape()[0];
  info.fields = {FieldOfRows("data", data), FieldOfRows("labels", labels)};
  if (data.rank() == 3 || data.rank() == 4) info.fields[0].role = Role::kImage;
  info.is_pair = true;
  info.primary = 0;
  std::optional<ClassLabels> classes;
  if (ClassLabels::Suits(labels)) {
    ABSL_RETURN_IF_ERROR(
        classes.emplace(labels).Check(0, std::ssize(info.classes)));
    info.fields[1].dtype = DType::kInt64;
  }
  ABSL_ASSIGN_OR_RETURN(StackedRows data_rows,
                        StackedRows::Of(std::move(data)));
  ABSL_ASSIGN_OR_RETURN(StackedRows label_rows,
                        StackedRows::Of(std::move(labels)));
  return std::make_shared<ArrayDataset>(std::move(info), std::move(data_rows),
                                        std::move(label_rows),
                                        std::move(classes));
}

}  // namespace headrace
