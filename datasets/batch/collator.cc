#include "headrace/datasets/batch/collator.h"
#include "headrace/datasets/batch/model_inputs.h"

#include <algorithm>
#include <cstring>
#include <utility>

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

// `from` is contiguous, and `to` is so within each of its rows.
void CopyInto(const Tensor& from, const Tensor& to) {
  if (to.is_contiguous()) {
    std::memcpy(to.mutable_data(), from.data(), from.byte_size());
    return;
  }
  const int axis = to.shape()[0] > 1 ? 0 : 1;
  for (int64_t i = 0; i < to.shape()[axis]; ++i)
    CopyInto(from.Slice(axis, i, 1), to.Slice(axis, i, 1));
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
  if (plan_.emitting_step != nullptr) {
    builders_[*plan_.primary] = nullptr;
    emitted_.resize(rows_);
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
  if (!emitted_.empty()) {
    auto& [emission, pixels] = emitted_[row];
    emission = runner.emission();
    ABSL_ASSIGN_OR_RETURN(pixels,
                          Tensor::Allocate(emission.dtype, emission.shape));
    ABSL_RETURN_IF_ERROR(runner.Emit(pixels));
  }
  for (size_t i = 0; i < builders_.size(); ++i) {
    if (builders_[i] == nullptr) continue;
    if (absl::Status status = builders_[i]->Add(
            row, runner.result(plan_.outputs[i]),
            i == plan_.primary ? upcoming : absl::Span<const std::byte>());
        !status.ok())
      return status;
  }
  return absl::OkStatus();
}

// Each sample is a group of its own.
absl::Status Collator::JoinEmitted(const KeptRows& kept) {
  std::vector<Emission> emissions;
  for (const int64_t row : kept.rows)
    emissions.push_back(emitted_[row].emission);
  ABSL_ASSIGN_OR_RETURN(
      InputJoiner joiner,
      InputJoiner::Create(*plan_.emitter(), std::move(emissions),
                          std::vector<int64_t>(kept.rows.size(), 1)));
  ABSL_RETURN_IF_ERROR(joiner.Allocate());
  for (int64_t i = 0; i < std::ssize(kept.rows); ++i) {
    const Tensor pixels = std::move(emitted_[kept.rows[i]].pixels);
    CopyInto(pixels, joiner.PlaceOf(i));
  }
  for (ModelInput& input : std::move(joiner).Take()) {
    const bool is_pixels = !std::exchange(batch_.has_model_inputs, true);
    BatchField& field = is_pixels ? batch_.fields[*plan_.primary]
                                  : batch_.fields.emplace_back();
    field = BatchField();
    field.info.name = std::move(input.name);
    field.info.role = is_pixels ? Role::kImage : Role::kArray;
    field.info.dtype = input.dtype;
    field.values = std::move(input.tensor);
  }
  return absl::OkStatus();
}

absl::StatusOr<Batch> Collator::Finish(const KeptRows& kept) {
  batch_.fields.reserve(builders_.size());
  for (const std::unique_ptr<FieldBuilder>& builder : builders_) {
    BatchField& field = batch_.fields.emplace_back();
    if (builder == nullptr) continue;
    ABSL_ASSIGN_OR_RETURN(field, builder->Finish(kept));
  }
  if (!emitted_.empty()) ABSL_RETURN_IF_ERROR(JoinEmitted(kept));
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
