#include "headrace/datasets/loader/feed.h"

#include <algorithm>
#include <exception>

#include "headrace/core/fork.h"

namespace headrace::internal {

Feed::Feed(LoaderPlan plan) : plan_(std::move(plan)) {
  stats_.threads = *plan_.options.threads;
}

Feed::~Feed() {
  // In a forked child, leak the pipeline: its threads do not exist here, and
  // its lock may be held for ever.
  if (Forked()) static_cast<void>(pipeline_.release());
}

bool Feed::Forked() const {
  return pipeline_ != nullptr && generation_ != ForkGeneration();
}

absl::Status Feed::CheckNotForked() const {
  if (!Forked()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this loader was started before a fork, and its threads do not exist in "
      "the child; make a new loader there, or use the spawn start method");
}

absl::Status Feed::Start() {
  if (pipeline_ != nullptr) return CheckNotForked();
  try {
    pipeline_ = std::make_unique<Pipeline>(plan_);
  } catch (const std::exception& error) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot start the loader's threads: ", error.what()));
  }
  generation_ = ForkGeneration();
  return absl::OkStatus();
}

void Feed::Clear() {
  if (pipeline_ != nullptr) pipeline_->Clear();
  away_.reset();
}

bool Feed::WaitUntil(std::chrono::steady_clock::time_point deadline) {
  const Stopwatch stopwatch;
  const bool done = pipeline_->WaitUntil(deadline);
  stats_.wait_seconds += stopwatch.Seconds();
  return done;
}

BuiltBatch Feed::Take() {
  BuiltBatch built = pipeline_->Take();
  stats_.read_seconds += built.seconds.read;
  stats_.decode_seconds += built.seconds.decode;
  stats_.transform_seconds += built.seconds.transform;
  stats_.python_seconds += built.seconds.python;
  return built;
}

void Feed::HandOut(const Batch& batch) {
  ++stats_.batches;
  stats_.samples += batch.size();
  away_.emplace();
}

void Feed::ConsumerIsBack() {
  if (away_)
    stats_.consumer_seconds += std::exchange(away_, std::nullopt)->Seconds();
}

LoaderStats Feed::stats() const {
  LoaderStats stats = stats_;
  if (stats.batches == 0 || Forked()) return stats;
  const double reading =
      stats.read_seconds * stats.threads / pipeline_->reading_threads();
  const double most = std::max({reading, stats.decode_seconds,
                                stats.transform_seconds, stats.python_seconds});
  stats.limited_by = stats.wait_seconds < stats.consumer_seconds / 10
                         ? "consumer"
                     : most == stats.transform_seconds ? "transform"
                     : most == stats.decode_seconds    ? "decode"
                     : most == stats.python_seconds    ? "python"
                                                       : "read";
  return stats;
}

std::chrono::steady_clock::time_point DeadlineAfter(
    std::chrono::nanoseconds timeout) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point now = Clock::now();
  return now + std::min(timeout, Clock::time_point::max() - now);
}

}  // namespace headrace::internal
