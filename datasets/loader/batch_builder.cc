#include "headrace/datasets/loader/batch_builder.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>
#include <utility>

#include "headrace/core/stopwatch.h"
#include "headrace/kernels/simd/memory.h"

namespace headrace::internal {
namespace {

template <class Work>
auto Guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(
        absl::StrCat("an exception was thrown: ", error.what()));
  } catch (...) {
    return absl::InternalError("an exception was thrown");
  }
}

// A single rank may drop a bad row. Several ranks must stay in step, and none
// may be left with an empty batch, so they fill the row with a substitute.
bool DropsBadRows(const LoaderOptions& options) {
  return options.world_size == 1 && options.on_error != OnError::kReplace;
}

absl::StatusOr<Tensor> AllocateRows(DType dtype, int64_t rows, Dims row_shape) {
  Shape shape = {rows};
  shape.insert(shape.end(), row_shape.begin(), row_shape.end());
  return Tensor::Allocate(dtype, shape);
}

Tensor KeepRows(const Tensor& tensor, const std::vector<int64_t>& kept) {
  const int64_t bytes = tensor.byte_size() / tensor.shape()[0];
  for (int64_t row = 0; row < std::ssize(kept); ++row) {
    if (kept[row] != row)
      std::memcpy(tensor.mutable_data() + row * bytes,
                  tensor.data() + kept[row] * bytes, bytes);
  }
  return tensor.Slice(0, 0, std::ssize(kept));
}

}  // namespace

BatchBuilder::BatchBuilder(const Recipe& recipe, Cursor step)
    : recipe_(recipe),
      order_(recipe.order.OfEpoch(step.epoch)),
      epoch_(step.epoch),
      first_position_(step.position +
                      recipe.options.rank * recipe.options.batch_size),
      rows_(recipe.options.world_size > 1
                ? recipe.options.batch_size
                : std::min(recipe.options.batch_size,
                           recipe.order.length() - step.position)),
      allocated_(Allocate()) {}

absl::Status BatchBuilder::Allocate() {
  const DatasetInfo& info = recipe_.dataset->info();
  ABSL_ASSIGN_OR_RETURN(
      batch_.labels, AllocateRows(info.label_dtype, rows_, info.label_shape));
  ABSL_ASSIGN_OR_RETURN(batch_.indices,
                        Tensor::Allocate(DType::kInt64, {rows_}));
  ABSL_ASSIGN_OR_RETURN(batch_.valid, Tensor::Allocate(DType::kBool, {rows_}));
  return absl::OkStatus();
}

absl::Status BatchBuilder::AllocateData(const SampleSpec& spec) {
  const std::lock_guard lock(mutex_);
  if (has_spec_) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(batch_.data,
                        AllocateRows(spec.dtype, rows_, spec.shape()));
  spec_ = spec;
  sample_bytes_ = spec.byte_size();
  has_spec_.store(true, std::memory_order_release);
  return absl::OkStatus();
}

absl::StatusOr<Tensor> BatchBuilder::Fetch(int64_t row) const {
  return Guarded([&] {
    return recipe_.dataset->Fetch(order_[first_position_ + row].index);
  });
}

absl::Status BatchBuilder::Render(int64_t row, Draw draw, Canvas& canvas,
                                  const absl::StatusOr<Tensor>* fetched,
                                  absl::Span<const std::byte> upcoming,
                                  double* read_seconds) {
  if (fetched != nullptr && !fetched->ok()) return fetched->status();
  const Dataset& dataset = *recipe_.dataset;
  const auto start = [&] {
    return canvas.Start(dataset, draw.index,
                        fetched != nullptr ? &**fetched : nullptr);
  };
  absl::Status status;
  if (read_seconds == nullptr) {
    status = start();
  } else {
    const Stopwatch stopwatch;
    status = start();
    *read_seconds += stopwatch.Seconds();
  }
  if (!status.ok()) return status;

  const bool planned = canvas.has_kept_work();
  if (!planned) {
    status = recipe_.transform.Run(
        canvas, {recipe_.options.seed, epoch_, draw.index, draw.occurrence});
  }
  const absl::StatusOr<SampleSpec> spec =
      status.ok() ? canvas.Finish(recipe_.options.channels_last) : status;
  if (absl::IsInvalidArgument(spec.status()))
    return WithContext(spec.status(), dataset.SampleName(draw.index));
  if (!spec.ok()) return spec.status();
  if (!planned && !recipe_.transform.draws()) canvas.KeepWork();
  // Before the row has any say in the batch's shape, because this may throw.
  dataset.ReadLabel(draw.index, batch_.labels.mutable_data() +
                                    row * batch_.labels.strides()[0]);
  if (!has_spec_.load(std::memory_order_acquire)) {
    // Only a sample that decodes may decide the batch's shape.
    ABSL_RETURN_IF_ERROR(canvas.Decode());
    ABSL_RETURN_IF_ERROR(AllocateData(*spec));
  }

  if (*spec == spec_) {
    status = canvas.WriteTo(batch_.data.mutable_data() + row * sample_bytes_,
                            IsWorthStreaming(rows_ * sample_bytes_), upcoming);
  } else if (status = canvas.Decode(); status.ok()) {
    // A sample of another shape is still decoded, so that a bad file gives the
    // same error whichever sample set the batch's shape.
    const std::lock_guard lock(mutex_);
    other_specs_[row] = *spec;
  }
  if (!status.ok()) return status;
  std::memcpy(batch_.indices.mutable_data() + row * sizeof draw.index,
              &draw.index, sizeof draw.index);
  return status;
}

void BatchBuilder::Abandon(int64_t row, absl::Status status) {
  const std::lock_guard lock(mutex_);
  fatal_.emplace(row, std::move(status));
}

void BatchBuilder::Recover(int64_t row, int64_t index, absl::Status status,
                           Canvas& canvas) {
  // A lack of memory is not the sample's fault.
  if (absl::IsResourceExhausted(status)) return Abandon(row, std::move(status));
  const int64_t position = first_position_ + row;
  if (position < recipe_.order.length()) {
    const std::lock_guard lock(mutex_);
    failed_.emplace(row, FailedSample{index, status});
  }
  if (DropsBadRows(recipe_.options)) return;

  constexpr int64_t kMostTries = 128;
  const int64_t tries = std::min(recipe_.dataset->size(), kMostTries);
  const Permutation substitutes = order_.Substitutes(position);
  for (int64_t i = 0; i < tries; ++i) {
    if (substitutes[i] == index) continue;
    const absl::Status result = Guarded([&] {
      return Render(row, {substitutes[i], position + 1}, canvas, nullptr, {},
                    nullptr);
    });
    if (result.ok()) return;
    if (absl::IsResourceExhausted(result)) return Abandon(row, result);
  }
  Abandon(row, WithContext(status,
                           absl::StrCat(
                               "none of ", tries,
                               " samples could be read in place of this one")));
}

void BatchBuilder::FillRows(int64_t begin, int64_t end, Canvas& canvas,
                            const absl::StatusOr<Tensor>* fetched,
                            double& read_seconds) {
  // The indices of a group of rows are drawn first, so that each sample can be
  // prefetched. Reading the clock costs a tenth as much as a small sample, so
  // only one read in each group is timed, and stands for the rest.
  constexpr int64_t kGroup = 64;
  Draw draws[kGroup];
  const absl::Span<bool> valid = batch_.valid.mutable_values<bool>();
  for (int64_t first = begin; first < end; first += kGroup) {
    const int64_t count = std::min(kGroup, end - first);
    order_.Fill(first_position_ + first, absl::MakeSpan(draws, count));
    double one_read = 0;
    for (int64_t i = 0; i < count; ++i) {
      const int64_t row = first + i;
      absl::Status status = Guarded([&] {
        absl::Span<const std::byte> upcoming;
        if (i + 1 < count)
          upcoming = recipe_.dataset->Prefetch(draws[i + 1].index);
        return Render(row, draws[i], canvas, fetched, upcoming,
                      i == count / 2 ? &one_read : nullptr);
      });
      valid[row] =
          status.ok() && first_position_ + row < recipe_.order.length();
      if (!status.ok()) Recover(row, draws[i].index, std::move(status), canvas);
    }
    read_seconds += one_read * static_cast<double>(count);
  }
}

StageSeconds BatchBuilder::Fill(int64_t begin, int64_t end, Canvas& canvas,
                                const absl::StatusOr<Tensor>* fetched) {
  StageSeconds seconds;
  if (!allocated_.ok()) return seconds;
  const Stopwatch stopwatch;
  try {
    FillRows(begin, end, canvas, fetched, seconds.read);
  } catch (const std::bad_alloc&) {
    out_of_memory_ = true;  // Memory ran out while recording another failure.
  }
  seconds.decode = canvas.TakeDecodeSeconds();
  const double rest = std::max(stopwatch.Seconds() - seconds.decode, 0.0);
  seconds.read = std::min(seconds.read, rest);
  seconds.transform = rest - seconds.read;
  return seconds;
}

absl::Status BatchBuilder::CheckShapes(const std::vector<int64_t>& kept) const {
  const auto spec_of = [&](int64_t row) {
    return other_specs_.contains(row) ? other_specs_.at(row) : spec_;
  };
  const auto describe = [&](int64_t row) {
    const SampleSpec spec = spec_of(row);
    return absl::StrCat(
        recipe_.dataset->SampleName(batch_.indices.values<int64_t>()[row]),
        " is ", Describe(spec.dtype, spec.shape()));
  };
  for (const int64_t row : kept) {
    if (spec_of(row) == spec_of(kept[0])) continue;
    return InvalidArgument("samples in one batch differ in shape: ",
                           describe(kept[0]), ", but ", describe(row),
                           ". Add a resize or a crop to the transform, such as "
                           "resize(size=[224,224])");
  }
  return absl::OkStatus();
}

absl::StatusOr<Batch> BatchBuilder::Assemble() {
  ABSL_RETURN_IF_ERROR(allocated_);
  if (out_of_memory_) return absl::ResourceExhaustedError("out of memory");
  if (!fatal_.empty()) return std::move(fatal_.begin()->second);

  const bool drops = DropsBadRows(recipe_.options) && !failed_.empty();
  if (drops || !other_specs_.empty()) {
    std::vector<int64_t> kept;
    for (int64_t row = 0; row < rows_; ++row) {
      if (!drops || !failed_.contains(row)) kept.push_back(row);
    }
    if (kept.empty()) return Batch{};
    ABSL_RETURN_IF_ERROR(CheckShapes(kept));
    for (Tensor* tensor :
         {&batch_.data, &batch_.labels, &batch_.indices, &batch_.valid})
      *tensor = KeepRows(*tensor, kept);
  }

  if (recipe_.transform.mixes_samples()) {
    MixedBatch mixed = {std::move(batch_.data), std::move(batch_.labels),
                        std::ssize(recipe_.dataset->info().classes),
                        recipe_.options.channels_last};
    ABSL_RETURN_IF_ERROR(recipe_.transform.RunOnBatch(
        mixed, {recipe_.options.seed, epoch_, first_position_}));
    batch_.data = std::move(mixed.data);
    batch_.labels = std::move(mixed.labels);
  }
  return std::move(batch_);
}

BuiltBatch BatchBuilder::Finish() {
  BuiltBatch built;
  const Stopwatch stopwatch;
  built.batch = Guarded([&] {
    // Errors are moved, so that no Status is shared with the consumer's thread:
    // TSan cannot see the prebuilt Abseil release a reference, and reports a
    // race.
    for (auto& entry : failed_) built.failed.push_back(std::move(entry.second));
    return Assemble();
  });
  built.seconds.transform = stopwatch.Seconds();
  return built;
}

}  // namespace headrace::internal
