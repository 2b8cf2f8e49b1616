#include "headrace/datasets/loader/loader.h"

#include <algorithm>
#include <exception>
#include <set>
#include <utility>

#include <vector>
#include "headrace/core/fork.h"
#include "headrace/core/stopwatch.h"
#include "headrace/datasets/loader/pipeline.h"
#include "headrace/datasets/loader/state.h"
#include "headrace/kernels/simd/target.h"

namespace headrace {
namespace {

using internal::Cursor;
using Clock = std::chrono::steady_clock;

absl::StatusOr<internal::SamplePlan> MakePlan(const DatasetInfo& info,
                                              const LoaderOptions& options) {
  using internal::SamplePlan;
  std::vector<SamplePlan::View> views(1);
  if (options.views) {
    ABSL_ASSIGN_OR_RETURN(views, SamplePlan::ParseViews(*options.views));
  } else {
    ABSL_ASSIGN_OR_RETURN(views[0].transform,
                          Transform::Parse(options.transform));
  }
  if (views[0].transform.mixes_samples() && options.collate == Collate::kList)
    return InvalidArgument("a step that mixes samples cannot serve a list");
  ABSL_ASSIGN_OR_RETURN(SamplePlan plan,
                        SamplePlan::Create(info, std::move(views)));
  ABSL_RETURN_IF_ERROR(internal::Runner().Rehearse(info, plan, options.seed));
  return plan;
}

int64_t BytesOf(const Batch& batch) {
  int64_t bytes = 0;
  for (const BatchField& field : batch.fields)
    bytes += field.values.byte_size();
  return bytes;
}

}  // namespace

class Loader::Impl {
 public:
  explicit Impl(internal::Recipe recipe) : recipe_(std::move(recipe)) {
    stats_.threads = *options().threads;
  }

  ~Impl() {
    // In a forked child, leak the pipeline: its threads do not exist here, and
    // its lock may be held for ever.
    if (Forked()) static_cast<void>(pipeline_.release());
  }

  const LoaderOptions& options() const { return recipe_.options; }
  int64_t epoch() const { return cursor_.epoch; }

  bool Forked() const {
    return pipeline_ != nullptr && generation_ != internal::ForkGeneration();
  }

  int64_t size() const {
    return (recipe_.order.length() +
            (options().drop_last ? 0 : StepLength() - 1)) /
           StepLength();
  }

  absl::Status StartPass() {
    ABSL_RETURN_IF_ERROR(CheckNotForked());
    if (pipeline_ == nullptr) {
      try {
        pipeline_ = std::make_unique<internal::Pipeline>(recipe_);
      } catch (const std::exception& error) {
        return absl::ResourceExhaustedError(
            absl::StrCat("cannot start the loader's threads: ", error.what()));
      }
      generation_ = internal::ForkGeneration();
    }
    MoveTo(IsInPass() ? NextEpoch() : cursor_);
    phase_ = Phase::kInPass;
    RequestAhead();
    return absl::OkStatus();
  }

  bool WaitUntil(Clock::time_point deadline) {
    if (Forked() || (phase_ == Phase::kBeforePass && !StartPass().ok()))
      return true;
    if (away_)
      stats_.consumer_seconds += std::exchange(away_, std::nullopt)->Seconds();
    while (phase_ == Phase::kInPass && !ready_ && HasStepAt(cursor_.position)) {
      const internal::Stopwatch stopwatch;
      const bool done = pipeline_->WaitUntil(deadline);
      stats_.wait_seconds += stopwatch.Seconds();
      if (!done) return false;
      Receive();
    }
    return true;
  }

  absl::StatusOr<std::optional<Batch>> Next() {
    ABSL_RETURN_IF_ERROR(CheckNotForked());
    if (phase_ == Phase::kBeforePass) ABSL_RETURN_IF_ERROR(StartPass());
    WaitUntil(Clock::time_point::max());
    if (phase_ != Phase::kInPass) return std::nullopt;
    if (!ready_) {
      MoveTo(NextEpoch());
      phase_ = Phase::kAfterPass;
      return std::nullopt;
    }
    handed_out_ = true;
    if (!ready_->failed.empty()) {
      const absl::Status error = ready_->failed.front().status;
      ready_->failed.erase(ready_->failed.begin());
      if (options().on_error != OnError::kRaise) phase_ = Phase::kStopped;
      DropIfEmpty();
      return error;
    }
    absl::StatusOr<Batch> batch = std::move(ready_->batch);
    Advance();
    if (!batch.ok()) return batch.status();
    ++stats_.batches;
    stats_.samples += batch->size();
    away_.emplace();
    return *std::move(batch);
  }

  absl::Status SetEpoch(int64_t epoch) {
    if (epoch < 0 || epoch > internal::kMaxEpoch)
      return InvalidArgument("epoch ", epoch, " is outside [0, ",
                             internal::kMaxEpoch, "]");
    if (phase_ == Phase::kInPass && handed_out_ &&
        !(loop_ && loop_->expired())) {
      next_epoch_ = epoch;
      return CheckNotForked();
    }
    return Seek(!handed_out_ && epoch == cursor_.epoch ? cursor_
                                                       : Cursor{epoch, 0});
  }

  // The pass under way is being read for as long as `loop` lives.
  void Watch(std::weak_ptr<void> loop) { loop_ = std::move(loop); }

  std::string SaveState() {
    const bool moves_on = next_epoch_ && !HasStepAt(cursor_.position);
    return internal::EncodeState(recipe_, Fingerprint(),
                                 moves_on ? NextEpoch() : cursor_);
  }

  absl::Status LoadState(std::string_view json) {
    const absl::StatusOr<Cursor> cursor =
        internal::DecodeState(recipe_, Fingerprint(), json);
    return cursor.ok() ? Seek(*cursor)
                       : WithContext(cursor.status(), "cannot load the state");
  }

  LoaderStats stats() const {
    LoaderStats stats = stats_;
    if (stats.batches == 0 || Forked()) return stats;
    const double reading =
        stats.read_seconds * stats.threads / pipeline_->reading_threads();
    const double most =
        std::max({reading, stats.decode_seconds, stats.transform_seconds});
    stats.limited_by = stats.wait_seconds < stats.consumer_seconds / 10
                           ? "consumer"
                       : most == stats.transform_seconds ? "transform"
                       : most == stats.decode_seconds    ? "decode"
                                                         : "read";
    return stats;
  }

 private:
  enum class Phase { kBeforePass, kInPass, kStopped, kAfterPass };

  bool IsInPass() const {
    return phase_ == Phase::kInPass || phase_ == Phase::kStopped;
  }

  Cursor NextEpoch() const {
    return {next_epoch_.value_or(cursor_.epoch + 1), 0};
  }

  int64_t StepLength() const {
    return options().batch_size * options().world_size;
  }

  bool HasStepAt(int64_t position) const {
    return recipe_.order.length() - position >=
           (options().drop_last ? StepLength() : 1);
  }

  absl::Status CheckNotForked() const {
    if (!Forked()) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "this loader was started before a fork, and its threads do not exist "
        "in the child; make a new loader there, or "
        "use the spawn start method");
  }

  uint64_t Fingerprint() {
    if (!fingerprint_) fingerprint_ = recipe_.dataset->Fingerprint();
    return *fingerprint_;
  }

  void MoveTo(Cursor cursor) {
    if (pipeline_ != nullptr) pipeline_->Clear();
    ready_.reset();
    away_.reset();
    next_epoch_.reset();
    loop_.reset();
    handed_out_ = false;
    cursor_ = cursor;
    requested_to_ = cursor.position;
  }

  absl::Status Seek(Cursor cursor) {
    ABSL_RETURN_IF_ERROR(CheckNotForked());
    MoveTo(cursor);
    phase_ = Phase::kBeforePass;
    return absl::OkStatus();
  }

  // With small batches, more must be ready to cover the time that the consumer
  // takes to wake up. Large batches are nearly all of a loader's memory, so
  // fewer are prepared.
  int BatchesAhead() const {
    constexpr int64_t kLargeBatch = 16'000'000;
    return options().prefetch.value_or(
        batch_bytes_ > 0 && batch_bytes_ <= kLargeBatch ? 4 : 2);
  }

  // Never requests from the next epoch: files or arrays may change between
  // passes.
  void RequestAhead() {
    for (; pipeline_->requested() < BatchesAhead() && HasStepAt(requested_to_);
         requested_to_ += StepLength()) {
      pipeline_->Request({cursor_.epoch, requested_to_});
    }
  }

  // Takes the batch at the cursor from the pipeline, and leaves in
  // `ready_->failed` the errors that Next() must report.
  void Receive() {
    ready_ = pipeline_->Take();
    if (ready_->batch.ok())
      batch_bytes_ = std::max(batch_bytes_, BytesOf(*ready_->batch));
    RequestAhead();
    stats_.read_seconds += ready_->seconds.read;
    stats_.decode_seconds += ready_->seconds.decode;
    stats_.transform_seconds += ready_->seconds.transform;
    if (options().on_error != OnError::kRaise) CountBadSamples();
    DropIfEmpty();
  }

  void CountBadSamples() {
    for (const internal::FailedSample& failed :
         std::exchange(ready_->failed, {})) {
      if (bad_indices_.insert(failed.index).second)
        stats_.bad_samples.push_back(
            {failed.index, std::string(failed.status.message())});
      if (std::ssize(bad_indices_) <= options().max_errors) continue;
      const std::string context = absl::StrCat(
          bad_indices_.size(),
          " samples are bad, more than max_errors=", options().max_errors,
          "; the last");
      ready_->failed.push_back(
          {failed.index, WithContext(failed.status, context)});
      return;
    }
  }

  void DropIfEmpty() {
    if (phase_ == Phase::kInPass && ready_->failed.empty() &&
        ready_->batch.ok() && ready_->batch->size() == 0)
      Advance();
  }

  void Advance() {
    ready_.reset();
    cursor_.position =
        std::min(cursor_.position + StepLength(), recipe_.order.length());
  }

  const internal::Recipe recipe_;
  std::unique_ptr<internal::Pipeline> pipeline_;
  uint32_t generation_ = 0;
  std::optional<uint64_t> fingerprint_;

  Phase phase_ = Phase::kBeforePass;
  Cursor cursor_;            // The first position that has not been handed out.
  bool handed_out_ = false;  // A batch or an error, in this pass.
  std::optional<std::weak_ptr<void>> loop_;
  std::optional<int64_t> next_epoch_;  // From a SetEpoch during this pass.
  int64_t requested_to_ = 0;
  int64_t batch_bytes_ = 0;  // The size of the largest batch so far.
  std::optional<internal::BuiltBatch> ready_;  // The batch at the cursor.

  LoaderStats stats_;
  std::set<int64_t> bad_indices_;
  // Times the consumer, since the last batch was handed out.
  std::optional<internal::Stopwatch> away_;
};

absl::StatusOr<Loader> Loader::Create(DatasetPtr dataset,
                                      LoaderOptions options) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  if (dataset == nullptr) return InvalidArgument("the dataset is null");
  constexpr int64_t kMostSamples = int64_t{1} << 60;
  if (dataset->size() < 0 || dataset->size() > kMostSamples)
    return InvalidArgument("a dataset cannot have ", dataset->size(),
                           " samples");
  ABSL_RETURN_IF_ERROR(options.Resolve());
  ABSL_ASSIGN_OR_RETURN(internal::SamplePlan plan,
                        MakePlan(dataset->info(), options));
  ABSL_ASSIGN_OR_RETURN(internal::Order order,
                        internal::Order::Create(*dataset, options));
  internal::Recipe recipe = {std::move(dataset), std::move(plan),
                             std::move(options), std::move(order)};
  return Loader(std::make_unique<Impl>(std::move(recipe)));
}

Loader::Loader(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Loader::Loader(Loader&&) noexcept = default;
Loader& Loader::operator=(Loader&&) noexcept = default;
Loader::~Loader() = default;

const LoaderOptions& Loader::options() const { return impl_->options(); }
int64_t Loader::size() const { return impl_->size(); }
absl::Status Loader::StartPass() { return impl_->StartPass(); }
absl::StatusOr<std::optional<Batch>> Loader::Next() { return impl_->Next(); }
int64_t Loader::epoch() const { return impl_->epoch(); }
absl::Status Loader::SetEpoch(int64_t epoch) { return impl_->SetEpoch(epoch); }
void Loader::LeavePass() { impl_->Watch({}); }
std::string Loader::SaveState() const { return impl_->SaveState(); }
absl::Status Loader::LoadState(std::string_view json) {
  return impl_->LoadState(json);
}
LoaderStats Loader::stats() const { return impl_->stats(); }

bool Loader::WaitFor(std::chrono::nanoseconds timeout) {
  const Clock::time_point now = Clock::now();
  return impl_->WaitUntil(now +
                          std::min(timeout, Clock::time_point::max() - now));
}

Loader::Iterator Loader::begin() {
  Iterator iterator;
  if (absl::Status status = StartPass(); !status.ok()) {
    iterator.current_.emplace(std::move(status));
    return iterator;
  }
  iterator.loader_ = this;
  iterator.loop_ = std::make_shared<char>();
  impl_->Watch(iterator.loop_);
  return ++iterator;
}

Loader::Iterator& Loader::Iterator::operator++() {
  current_.reset();
  if (loader_ == nullptr) return *this;
  absl::StatusOr<std::optional<Batch>> next = loader_->Next();
  if (!next.ok()) {
    current_.emplace(next.status());
    // After a fork every Next() fails, so end the loop after one error.
    if (loader_->impl_->Forked()) loader_ = nullptr;
  } else if (next->has_value()) {
    current_.emplace(**std::move(next));
  }
  return *this;
}

}  // namespace headrace
