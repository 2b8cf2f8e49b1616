#include "headrace/datasets/batch/collator.h"

#include <algorithm>
#include <array>
#include <utility>

namespace headrace::internal {
namespace {

std::unique_ptr<FieldBuilder> MakeBuilder(const SamplePlan::Output& output,
                                          int64_t rows,
                                          const LoaderOptions& options,
                                          const Tensor* memory) {
  const FieldInfo& info = output.info;
  if (info.role == Role::kText) return MakeTextBuilder(output, rows);
  const bool may_differ =
      info.has_pixels() || std::ranges::count(info.shape, kVaries) != 0;
  return info.is_per_object() ||
                 (may_differ && options.collate != Collate::kStack)
             ? MakeStagingBuilder(output, rows, options)
             : MakeStackBuilder(output, rows, memory);
}

template <class T>
T* RowOf(const Tensor& tensor, int64_t row) {
  return reinterpret_cast<T*>(tensor.mutable_data() +
                              row * tensor.strides()[0]);
}

}  // namespace

absl::Status Collator::Allocate(const Tensor& memory) {
  const DatasetInfo& info = dataset_.info();
  if (info.fields.empty()) {
    ABSL_ASSIGN_OR_RETURN(
        batch_.labels, AllocateRows(info.label_dtype, rows_, info.label_shape));
  }
  ABSL_ASSIGN_OR_RETURN(batch_.indices, AllocateRows(DType::kInt64, rows_, {}));
  ABSL_ASSIGN_OR_RETURN(batch_.valid, AllocateRows(DType::kBool, rows_, {}));
  const SamplePlan::Output* image = plan_.first_image();
  has_sizes_ = image != nullptr && image->info.role == Role::kImage &&
               (!info.fields.empty() || options_.views ||
                options_.collate != Collate::kStack);
  for (Tensor* sizes : {&batch_.sizes, &batch_.original_sizes}) {
    if (!has_sizes_) break;
    ABSL_ASSIGN_OR_RETURN(*sizes, AllocateRows(DType::kInt64, rows_, {2}));
  }
  for (const SamplePlan::Output& output : plan_.outputs())
    builders_.push_back(MakeBuilder(output, rows_, options_,
                                    &output == image ? &memory : nullptr));
  return absl::OkStatus();
}

absl::Status Collator::Add(int64_t row, int64_t index, bool valid,
                           Runner& runner,
                           absl::Span<const std::byte> upcoming) {
  if (dataset_.info().fields.empty())
    dataset_.ReadLabel(index, RowOf<std::byte>(batch_.labels, row));
  *RowOf<int64_t>(batch_.indices, row) = index;
  *RowOf<bool>(batch_.valid, row) = valid;
  if (has_sizes_) {
    const Plane& image = runner.plane(*plan_.first_image());
    std::ranges::copy(std::array{image.height(), image.width()},
                      RowOf<int64_t>(batch_.sizes, row));
    std::ranges::copy(runner.stored_spec(*plan_.first_image()).shape().last(2),
                      RowOf<int64_t>(batch_.original_sizes, row));
  }
  for (const std::unique_ptr<FieldBuilder>& builder : builders_) {
    if (absl::Status status =
            builder->Add(row, runner, std::exchange(upcoming, {}));
        !status.ok())
      return status;
  }
  return absl::OkStatus();
}

absl::StatusOr<Batch> Collator::Finish(absl::Span<const int64_t> rows) {
  const auto name_of = [this](int64_t row) {
    return dataset_.SampleName(*RowOf<int64_t>(batch_.indices, row));
  };
  std::vector<BatchField>& fields = batch_.fields;
  fields.reserve(builders_.size() + 1);
  for (const std::unique_ptr<FieldBuilder>& builder : builders_) {
    ABSL_ASSIGN_OR_RETURN(fields.emplace_back(),
                          builder->Finish({rows, name_of}));
  }
  if (dataset_.info().fields.empty())
    fields.push_back(
        {LabelField(dataset_.info()), KeepRows(batch_.labels, rows)});
  for (Tensor* tensor : {&batch_.indices, &batch_.valid, &batch_.sizes,
                         &batch_.original_sizes}) {
    if (tensor->size() != 0) *tensor = KeepRows(*tensor, rows);
  }

  if (const SamplePlan::Output* image = plan_.first_image()) {
    const BatchField& field = fields[image - plan_.outputs().data()];
    if (!field.is_list()) batch_.data = field.values;
  }
  for (const BatchField& field : fields) {
    if (field.info.is_label() && !field.is_list()) batch_.labels = field.values;
  }
  return std::move(batch_);
}

}  // namespace headrace::internal
