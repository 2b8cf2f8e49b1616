#include "headrace/datasets/loader/batch_builder.h"

#include <algorithm>
#include <exception>
#include <new>
#include <numeric>
#include <utility>

#include "headrace/core/interpreter_time.h"
#include "headrace/core/stopwatch.h"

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

bool IsNoFaultOfTheSample(const absl::Status& status) {
  return absl::IsResourceExhausted(status) ||
         IsMarked(status, Mistake::kField) ||
         IsMarked(status, Mistake::kStorage);
}

// A single rank may drop a bad row. Several ranks must stay in step, and none
// may be left with an empty batch, so they fill the row with a substitute.
bool DropsBadRows(const LoaderOptions& options) {
  return options.world_size == 1 && options.on_error != OnError::kReplace;
}

}  // namespace

BatchBuilder::BatchBuilder(const LoaderPlan& plan, BatchRequest request)
    : plan_(plan),
      request_(std::move(request)),
      order_(plan.order.OfEpoch(request_.step.epoch)),
      first_position_(request_.step.position +
                      *plan.options.rank * plan.options.batch_size),
      rows_(!request_.indices.empty() ? std::ssize(request_.indices)
            : plan.options.world_size > 1
                ? plan.options.batch_size
                : std::min(plan.options.batch_size,
                           plan.order.length() - first_position_)),
      collator_(plan.samples,
                {plan.options.collate, plan.options.pad_to_multiple,
                 plan.options.channels_last, request_.memory},
                rows_),
      allocated_(collator_.Allocate()) {}

bool BatchBuilder::IsPadding(int64_t row) const {
  return first_position_ + row >= plan_.order.length() &&
         request_.indices.empty();
}

absl::StatusOr<Fetched> BatchBuilder::Fetch(int64_t row) {
  return Guarded([&]() -> absl::StatusOr<Fetched> {
    // The batch is lost, so its other rows need not each wait out their
    // retries.
    if (lost_storage_) {
      const std::lock_guard lock(mutex_);
      return fatal_.begin()->second;
    }
    absl::StatusOr<Fetched> bytes = plan_.dataset->Fetch(
        request_.indices.empty() ? order_[first_position_ + row].index
                                 : request_.indices[row]);
    if (IsMarked(bytes.status(), Mistake::kStorage)) {
      Abandon(row, bytes.status());
      lost_storage_ = true;
    }
    return bytes;
  });
}

absl::Status BatchBuilder::Render(int64_t row, Draw draw, bool valid,
                                  Runner& runner,
                                  absl::StatusOr<Fetched>* fetched,
                                  absl::Span<const std::byte> upcoming,
                                  double* read_seconds) {
  if (fetched != nullptr && !fetched->ok()) return fetched->status();
  const Dataset& dataset = *plan_.dataset;
  const auto load = [&] {
    return dataset.Load(draw.index, runner.slot(),
                        fetched != nullptr ? &**fetched : nullptr);
  };
  absl::Status status;
  if (read_seconds == nullptr) {
    status = load();
  } else {
    const Stopwatch stopwatch;
    const double in_python = interpreter_seconds;
    status = load();
    *read_seconds += stopwatch.Seconds() - (interpreter_seconds - in_python);
  }
  if (!status.ok()) return status;
  status = runner.Run(
      plan_.samples,
      {request_.seed, request_.step.epoch, draw.index, draw.occurrence},
      {plan_.options.channels_last});
  if (!status.ok()) return NameSample(status, dataset, draw.index);
  return collator_.Add(row, draw.index, valid, runner, upcoming);
}

void BatchBuilder::Abandon(int64_t row, absl::Status status) {
  const std::lock_guard lock(mutex_);
  fatal_.emplace(row, std::move(status));
}

void BatchBuilder::Recover(int64_t row, int64_t index, absl::Status status,
                           Runner& runner) {
  if (IsNoFaultOfTheSample(status)) return Abandon(row, std::move(status));
  const int64_t position = first_position_ + row;
  if (!IsPadding(row)) {
    const std::lock_guard lock(mutex_);
    failed_.emplace(row, FailedSample{index, status});
  }
  if (DropsBadRows(plan_.options)) return;

  constexpr int64_t kMostTries = 128;
  const int64_t tries = std::min(plan_.dataset->size(), kMostTries);
  const Permutation substitutes = order_.Substitutes(position);
  for (int64_t i = 0; i < tries; ++i) {
    if (substitutes[i] == index) continue;
    const absl::Status result = Guarded([&] {
      return Render(row, {substitutes[i], position + 1}, /*valid=*/false,
                    runner, nullptr, {}, nullptr);
    });
    if (result.ok()) return;
    if (IsNoFaultOfTheSample(result)) return Abandon(row, result);
  }
  Abandon(row, WithContext(status,
                           absl::StrCat(
                               "none of ", tries,
                               " samples could be read in place of this one")));
}

void BatchBuilder::FillRows(int64_t begin, int64_t end, Runner& runner,
                            absl::StatusOr<Fetched>* fetched,
                            double& read_seconds) {
  // The indices of a group of rows are drawn first, so that each sample can be
  // prefetched. Reading the clock costs a tenth as much as a small sample, so
  // only one read in each group is timed, and stands for the rest.
  constexpr int64_t kGroup = 64;
  Draw draws[kGroup];
  for (int64_t first = begin; first < end; first += kGroup) {
    const int64_t count = std::min(kGroup, end - first);
    if (request_.indices.empty()) {
      order_.Fill(first_position_ + first, absl::MakeSpan(draws, count));
    } else {
      for (int64_t i = 0; i < count; ++i)
        draws[i] = {request_.indices[first + i], first_position_ + first + i};
    }
    double one_read = 0;
    for (int64_t i = 0; i < count; ++i) {
      const int64_t row = first + i;
      absl::Status status = Guarded([&] {
        absl::Span<const std::byte> upcoming;
        if (i + 1 < count)
          upcoming = plan_.dataset->Prefetch(draws[i + 1].index);
        return Render(row, draws[i], !IsPadding(row), runner, fetched, upcoming,
                      i == count / 2 ? &one_read : nullptr);
      });
      if (!status.ok()) Recover(row, draws[i].index, std::move(status), runner);
    }
    read_seconds += one_read * static_cast<double>(count);
  }
}

StageSeconds BatchBuilder::Fill(int64_t begin, int64_t end, Runner& runner,
                                absl::StatusOr<Fetched>* fetched) {
  StageSeconds seconds;
  if (!allocated_.ok()) return seconds;
  const Stopwatch stopwatch;
  const double in_python = interpreter_seconds;
  try {
    FillRows(begin, end, runner, fetched, seconds.read);
  } catch (const std::bad_alloc&) {
    out_of_memory_ = true;  // Memory ran out while recording another failure.
  }
  seconds.decode = runner.TakeDecodeSeconds();
  seconds.python = interpreter_seconds - in_python;
  const double rest =
      std::max(stopwatch.Seconds() - seconds.decode - seconds.python, 0.0);
  seconds.read = std::min(seconds.read, rest);
  seconds.transform = rest - seconds.read;
  return seconds;
}

absl::Status BatchBuilder::Mix(Batch& batch) const {
  const View& view = plan_.samples.views[0];
  if (!view.steps.mixes_samples()) return absl::OkStatus();
  MixedBatch mixed = {batch.data, batch.labels,
                      std::ssize(plan_.dataset->info().classes),
                      plan_.options.channels_last};
  ABSL_RETURN_IF_ERROR(view.steps.RunOnBatch(
      mixed,
      {view.SeedFor(request_.seed), request_.step.epoch, first_position_}));
  batch.fields[*batch.primary].values = std::move(mixed.data);
  batch.fields[*batch.label].values = std::move(mixed.labels);
  batch.ShareFields();
  return absl::OkStatus();
}

absl::StatusOr<Batch> BatchBuilder::Assemble() {
  ABSL_RETURN_IF_ERROR(allocated_);
  if (out_of_memory_) return absl::ResourceExhaustedError("out of memory");
  if (!fatal_.empty()) return std::move(fatal_.begin()->second);

  std::vector<int64_t> kept(rows_);
  std::iota(kept.begin(), kept.end(), 0);
  if (DropsBadRows(plan_.options) && !failed_.empty())
    std::erase_if(kept, [&](int64_t row) { return failed_.contains(row); });
  if (kept.empty()) return Batch{};
  const auto name_of = [this](int64_t row) {
    return plan_.dataset->SampleName(collator_.index(row));
  };
  absl::StatusOr<Batch> batch = collator_.Finish({kept, name_of});
  if (batch.ok()) ABSL_RETURN_IF_ERROR(Mix(*batch));
  return batch;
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
