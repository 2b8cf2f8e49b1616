#include "headrace/datasets/batch/collator.h"

#include <algorithm>

namespace headrace::internal {
namespace {

std::unique_ptr<FieldBuilder> MakeBuilder(const FieldBuilder::Task& task) {
  const FieldInfo& info = task.info;
  if (info.role == Role::kText) return MakeTextBuilder(task);
  const bool may_differ =
      info.has_pixels() || std::ranges::count(info.shape, kVaries) != 0;
  return info.is_per_object() ||
                 (may_differ && task.options.collate != Collate::kStack)
             ? MakeStagingBuilder(task)
             : MakeStackBuilder(task);
}

template <class T>
absl::StatusOr<T*> AllocateInto(Tensor& tensor, int64_t rows,
                                Dims row_shape = {}) {
  ABSL_ASSIGN_OR_RETURN(tensor, AllocateRows(kDTypeOf<T>, rows, row_shape));
  return tensor.mutable_values<T>().data();
}

}  // namespace

absl::Status Collator::Allocate() {
  ABSL_ASSIGN_OR_RETURN(indices_, AllocateInto<int64_t>(batch_.indices, rows_));
  ABSL_ASSIGN_OR_RETURN(valid_, AllocateInto<bool>(batch_.valid, rows_));
  if (plan_.primary &&
      plan_.outputs[*plan_.primary].info.role == Role::kImage) {
    ABSL_ASSIGN_OR_RETURN(sizes_,
                          AllocateInto<int64_t>(batch_.sizes, rows_, {2}));
    ABSL_ASSIGN_OR_RETURN(
        original_sizes_,
        AllocateInto<int64_t>(batch_.original_sizes, rows_, {2}));
  }
  builders_.reserve(plan_.outputs.size());
  for (const SamplePlan::Output& output : plan_.outputs) {
    builders_.push_back(MakeBuilder({output.info, output.field, rows_, options_,
                                     builders_.size() == plan_.primary}));
  }
  return absl::OkStatus();
}

absl::Status Collator::Add(int64_t row, int64_t index, bool valid,
                           Runner& runner,
                           absl::Span<const std::byte> upcoming) {
  indices_[row] = index;
  valid_[row] = valid;
  if (sizes_ != nullptr) {
    const SamplePlan::Output& image = plan_.outputs[*plan_.primary];
    const SampleSpec& stored = runner.slot().entries()[image.field].view.spec;
    sizes_[2 * row] = runner.plane(image).height();
    sizes_[2 * row + 1] = runner.plane(image).width();
    original_sizes_[2 * row] = stored.dims[stored.rank - 2];
    original_sizes_[2 * row + 1] = stored.dims[stored.rank - 1];
  }
  for (size_t i = 0; i < builders_.size(); ++i) {
    if (absl::Status status = builders_[i]->Add(
            row, runner.result(plan_.outputs[i]),
            i == plan_.primary ? upcoming : absl::Span<const std::byte>());
        !status.ok())
      return status;
  }
  return absl::OkStatus();
}

absl::StatusOr<Batch> Collator::Finish(const KeptRows& kept) {
  batch_.fields.reserve(builders_.size());
  for (const std::unique_ptr<FieldBuilder>& builder : builders_) {
    ABSL_ASSIGN_OR_RETURN(batch_.fields.emplace_back(), builder->Finish(kept));
  }
  for (Tensor* tensor : {&batch_.indices, &batch_.valid, &batch_.sizes,
                         &batch_.original_sizes}) {
    if (std::ssize(kept.rows) < rows_ && tensor->size() != 0)
      *tensor = kept.Select(*tensor);
  }
  batch_.primary = plan_.primary;
  batch_.label = plan_.label;
  batch_.ShareFields();
  return std::move(batch_);
}

}  // namespace headrace::internal
