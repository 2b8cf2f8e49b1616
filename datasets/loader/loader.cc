#include "headrace/datasets/loader/loader.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "headrace/datasets/loader/feed.h"
#include "headrace/datasets/loader/state.h"

namespace headrace {
namespace {

using internal::Cursor;
using internal::Progress;
using Clock = std::chrono::steady_clock;

bool IsStorageFault(const absl::Status& status) {
  return internal::IsMarked(status, internal::Mistake::kStorage);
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
  explicit Impl(internal::LoaderPlan plan) : feed_(std::move(plan)) {}

  const LoaderOptions& options() const { return plan_.options; }
  int64_t epoch() const { return cursor_.epoch; }

  bool Forked() const { return feed_.Forked(); }

  int64_t size() const {
    return (plan_.order.length() +
            (options().drop_last ? 0 : StepLength() - 1)) /
           StepLength();
  }

  absl::Status StartPass() {
    ABSL_RETURN_IF_ERROR(feed_.Start());
    MoveTo(IsInPass() ? NextEpoch() : Here());
    phase_ = Phase::kInPass;
    RequestAhead();
    return absl::OkStatus();
  }

  bool WaitUntil(Clock::time_point deadline) {
    if (Forked() || (phase_ == Phase::kBeforePass && !StartPass().ok()))
      return true;
    feed_.ConsumerIsBack();
    while (phase_ == Phase::kInPass && !ready_ && HasStepAt(cursor_.position)) {
      RequestAhead();
      if (!feed_.WaitUntil(deadline)) return false;
      Receive();
    }
    return true;
  }

  absl::StatusOr<std::optional<Batch>> Next() {
    ABSL_RETURN_IF_ERROR(feed_.CheckNotForked());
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
    if (IsStorageFault(batch.status())) return StayAt(batch.status());
    Advance();
    if (!batch.ok()) return batch.status();
    feed_.HandOut(*batch);
    return *std::move(batch);
  }

  absl::Status SetEpoch(int64_t epoch) {
    if (epoch < 0 || epoch > internal::kMaxEpoch)
      return InvalidArgument("epoch ", epoch, " is outside [0, ",
                             internal::kMaxEpoch, "]");
    if (phase_ == Phase::kInPass && handed_out_ &&
        !(loop_ && loop_->expired())) {
      next_epoch_ = epoch;
      return feed_.CheckNotForked();
    }
    return Seek(!handed_out_ && epoch == cursor_.epoch ? Here()
                                                       : Progress{{epoch, 0}});
  }

  // The pass under way is being read for as long as `loop` lives.
  void Watch(std::weak_ptr<void> loop) { loop_ = std::move(loop); }

  std::string SaveState() {
    const bool moves_on = next_epoch_ && !HasStepAt(cursor_.position);
    return internal::EncodeState(plan_, Fingerprint(),
                                 moves_on ? NextEpoch() : Here());
  }

  absl::Status LoadState(std::string_view json) {
    const absl::StatusOr<Progress> saved =
        internal::DecodeState(plan_, Fingerprint(), json);
    return saved.ok() ? Seek(*saved)
                      : WithContext(saved.status(), "cannot load the state");
  }

  LoaderStats stats() const {
    LoaderStats stats = feed_.stats();
    stats.bad_samples = bad_samples_;
    return stats;
  }

 private:
  enum class Phase { kBeforePass, kInPass, kStopped, kAfterPass };

  bool IsInPass() const {
    return phase_ == Phase::kInPass || phase_ == Phase::kStopped;
  }

  Progress Here() const { return {cursor_, next_epoch_}; }
  Progress NextEpoch() const {
    return {{next_epoch_.value_or(cursor_.epoch + 1), 0}};
  }

  int64_t StepLength() const {
    return options().batch_size * *options().world_size;
  }

  bool HasStepAt(int64_t position) const {
    return plan_.order.length() - position >=
           (options().drop_last ? StepLength() : 1);
  }

  uint64_t Fingerprint() {
    if (!fingerprint_) fingerprint_ = plan_.dataset->Fingerprint();
    return *fingerprint_;
  }

  void MoveTo(Progress progress) {
    feed_.Clear();
    ready_.reset();
    next_epoch_ = progress.next_epoch;
    loop_.reset();
    handed_out_ = false;
    cursor_ = progress.cursor;
    requested_to_ = cursor_.position;
  }

  absl::Status Seek(Progress progress) {
    ABSL_RETURN_IF_ERROR(feed_.CheckNotForked());
    MoveTo(progress);
    phase_ = Phase::kBeforePass;
    return absl::OkStatus();
  }

  // Large batches are nearly all of a loader's memory, so few are prepared,
  // unless there are threads to feed.
  int64_t BatchesAhead() const {
    constexpr int64_t kLargeBatch = 16'000'000, kBudget = 512 << 20,
                      kMost = 1024;
    // Enough rows to keep every request in flight while as many again wait for
    // their turn.
    const int64_t for_network =
        plan_.dataset->info().is_remote
            ? 2 + int64_t{2} * *options().read_threads / options().batch_size
            : 0;
    const int64_t least =
        batch_bytes_ > 0 && batch_bytes_ <= kLargeBatch ? 4 : 2;
    const int64_t most =
        batch_bytes_ > 0 ? std::min(kBudget / batch_bytes_, kMost) : least;
    return options().prefetch
               ? *options().prefetch
               : std::max(least, std::min(std::max(feed_.wanted(), for_network),
                                          most));
  }

  // Never requests from the next epoch: files or arrays may change between
  // passes.
  void RequestAhead() {
    for (; feed_.requested() < BatchesAhead() && HasStepAt(requested_to_);
         requested_to_ += StepLength()) {
      feed_.Request({{cursor_.epoch, requested_to_}, options().seed});
    }
  }

  // Takes the batch at the cursor from the pipeline, and leaves in
  // `ready_->failed` the errors that Next() must report.
  void Receive() {
    ready_ = feed_.Take();
    if (IsStorageFault(ready_->batch.status())) return ready_->failed.clear();
    if (ready_->batch.ok())
      batch_bytes_ = std::max(batch_bytes_, BytesOf(*ready_->batch));
    RequestAhead();
    if (options().on_error != OnError::kRaise) CountBadSamples();
    DropIfEmpty();
  }

  // No sample is lost to a fault of storage. If it may pass, the same batch is
  // tried again when it is next asked for. Otherwise the pass ends, and the
  // state stays before that batch.
  absl::Status StayAt(const absl::Status& fault) {
    feed_.Clear();
    ready_.reset();
    requested_to_ = cursor_.position;
    if (!absl::IsUnavailable(fault)) phase_ = Phase::kStopped;
    return fault;
  }

  void CountBadSamples() {
    for (const internal::FailedSample& failed :
         std::exchange(ready_->failed, {})) {
      if (bad_indices_.insert(failed.index).second)
        bad_samples_.push_back(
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
        std::min(cursor_.position + StepLength(), plan_.order.length());
  }

  internal::Feed feed_;
  const internal::LoaderPlan& plan_ = feed_.plan();
  std::optional<uint64_t> fingerprint_;

  Phase phase_ = Phase::kBeforePass;
  Cursor cursor_;            // The first position that has not been handed out.
  bool handed_out_ = false;  // A batch or an error, in this pass.
  std::optional<std::weak_ptr<void>> loop_;
  std::optional<int64_t> next_epoch_;  // From a SetEpoch during this pass.
  int64_t requested_to_ = 0;
  int64_t batch_bytes_ = 0;  // The size of the largest batch so far.
  std::optional<internal::BuiltBatch> ready_;  // The batch at the cursor.

  std::vector<BadSample> bad_samples_;
  std::set<int64_t> bad_indices_;
};

absl::StatusOr<Loader> Loader::Create(DatasetPtr dataset,
                                      LoaderOptions options) {
  ABSL_ASSIGN_OR_RETURN(
      internal::LoaderPlan plan,
      internal::LoaderPlan::Create(std::move(dataset), std::move(options)));
  return Loader(std::make_unique<Impl>(std::move(plan)));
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
  return impl_->WaitUntil(internal::DeadlineAfter(timeout));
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
