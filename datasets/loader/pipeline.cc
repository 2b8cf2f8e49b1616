#include "headrace/datasets/loader/pipeline.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <optional>
#include <utility>

#include "headrace/core/arena.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/stopwatch.h"
#include "headrace/core/threads.h"

namespace headrace::internal {
namespace {

// The work in one claim of rows: long enough that locking costs little beside
// it, and short enough that the pipeline can stop promptly.
constexpr double kSecondsPerClaim = 200e-6;

// After this long a task goes to the back of the queue, so that other loaders
// and operators get their turn on the worker.
constexpr double kSecondsPerTask = 20e-3;

// A fetch that is faster than this, as from the page cache, costs more to hand
// to another thread than that saves.
constexpr double kSlowFetchSeconds = 150e-6;

// The time that a copy from the page cache takes is not spent waiting.
constexpr double kSecondsPerByte = 0.5e-9;

// So many fetches may start before the size of any is known.
constexpr int64_t kFirstFetches = 16;

// The work that should wait for each thread, so that none runs out while the
// consumer sleeps and wakes.
constexpr double kSecondsQueued = 600e-6;

void Blend(double& estimate, double sample, double share) {
  estimate += (sample - estimate) * share;
}

}  // namespace

struct Pipeline::Job {
  Job(const LoaderPlan& plan, BatchRequest request)
      : builder(plan, std::move(request)), unfinished(builder.rows()) {}

  BatchBuilder builder;
  int64_t next_row = 0;
  int64_t unfinished;
  StageSeconds seconds;
  std::optional<BuiltBatch> result;
};

struct Pipeline::Claim {
  std::shared_ptr<Job> job;  // Null if there was nothing to claim.
  int64_t begin = 0;
  int64_t end = 0;
  std::optional<absl::StatusOr<Fetched>> fetched;
};

Pipeline::Pipeline(const LoaderPlan& plan)
    : plan_(plan),
      threads_(*plan.options.threads),
      most_tasks_(WorkersUsable() ? threads_ - 1 : 0) {
  // Allocate all that the workers will need now, so that they never allocate
  // where an exception would not be caught.
  for (int i = 0; i < threads_; ++i)
    spare_runners_.push_back(std::make_unique<Runner>());
  fetched_.reserve(2 * static_cast<size_t>(*plan.options.read_threads));
  own_thread_ = std::thread(&Pipeline::RunOwnThread, this);
  if (!plan.dataset->info().is_remote) return;
  const Lock lock(gate_->mutex);
  StartReaders();
}

Pipeline::~Pipeline() {
  {
    Lock lock(gate_->mutex);
    gate_->open = false;
    work_ready_.notify_all();
    fetch_ready_.notify_all();
    batch_ready_.wait(lock, [&] { return running_tasks_ == 0; });
  }
  own_thread_.join();
  for (std::thread& reader : readers_) reader.join();
}

void Pipeline::Request(BatchRequest request) {
  auto job = std::make_shared<Job>(plan_, std::move(request));
  const Lock lock(gate_->mutex);
  jobs_.push_back(job);
  unclaimed_rows_ += job->builder.rows();
  WakeWorkers();
}

void Pipeline::Clear() {
  const Lock lock(gate_->mutex);
  jobs_.clear();
  fetched_.clear();
  unclaimed_rows_ = 0;
}

bool Pipeline::WaitUntil(std::chrono::steady_clock::time_point deadline) {
  Lock lock(gate_->mutex);
  const auto ready = [&] { return jobs_.front()->result.has_value(); };
  // To be woken for each of many quick batches costs the consumer more than all
  // else that it does. So it sleeps while half of them are built.
  const double half =
      0.5 * seconds_per_row_ * static_cast<double>(unclaimed_rows_) / threads_;
  if (!ready() && jobs_.size() > 4 && half < kSecondsQueued) {
    consumer_naps_ = true;
    const auto nap = std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double>(half));
    batch_ready_.wait_until(
        lock, std::min(deadline, std::chrono::steady_clock::now() + nap));
    consumer_naps_ = false;
  }
  // On an old glibc a deadline is converted to the system's clock, and a
  // distant one overflows.
  if (deadline - std::chrono::steady_clock::now() > std::chrono::years(1)) {
    batch_ready_.wait(lock, ready);
    return true;
  }
  return batch_ready_.wait_until(lock, deadline, ready);
}

BuiltBatch Pipeline::Take() {
  Lock lock(gate_->mutex);
  const std::shared_ptr<Job> job = std::move(jobs_.front());
  jobs_.pop_front();
  const double rows =
      threads_ * std::max(kSecondsQueued / seconds_per_row_, 2.0);
  lock.unlock();
  // The oldest batch may be nearly done, so it does not count.
  wanted_ = 1 + static_cast<int64_t>(std::ceil(
                    rows / static_cast<double>(plan_.options.batch_size)));
  BuiltBatch built = *std::move(job->result);
  built.seconds += job->seconds;
  return built;
}

int Pipeline::reading_threads() const {
  const Lock lock(gate_->mutex);
  return FetchesAhead() ? static_cast<int>(readers_.size()) : threads_;
}

bool Pipeline::FetchesAhead() const {
  // Even if most remote samples are in a cache, the others must not stall a
  // worker.
  return !readers_.empty() && (seconds_per_fetch_ > kSlowFetchSeconds ||
                               plan_.dataset->info().is_remote);
}

bool Pipeline::HasRoomToFetch() const {
  const int64_t ahead = fetching_ + std::ssize(fetched_);
  if (fetched_.size() >= readers_.size()) return false;
  return ahead < 2 * int64_t{threads_} ||
         (bytes_per_fetch_ == 0
              ? ahead < kFirstFetches
              : static_cast<double>(ahead) * bytes_per_fetch_ <
                    plan_.bytes_ahead);
}

int64_t Pipeline::RowsPerClaim() const {
  if (plan_.dataset->info().fetches) return 1;
  const int64_t share = plan_.options.batch_size * std::ssize(jobs_) / threads_;
  return std::max<int64_t>(
      std::min(static_cast<int64_t>(kSecondsPerClaim / seconds_per_row_),
               share),
      1);
}

Pipeline::Claim Pipeline::ClaimRows(int64_t most) {
  for (const std::shared_ptr<Job>& job : jobs_) {
    const int64_t left = job->builder.rows() - job->next_row;
    if (left == 0) continue;
    const int64_t count = left < most + most / 2 ? left : most;
    unclaimed_rows_ -= count;
    job->next_row += count;
    return {job, job->next_row - count, job->next_row};
  }
  return {};
}

void Pipeline::WakeWorkers() {
  int64_t claims = std::ssize(fetched_);
  if (!FetchesAhead()) {
    const int64_t rows = std::min(RowsPerClaim(), plan_.options.batch_size);
    claims += (unclaimed_rows_ + rows - 1) / rows;
  } else if (unclaimed_rows_ > 0) {
    fetch_ready_.notify_one();  // Each reader wakes the next.
  }
  if (claims > 0 && std::exchange(own_thread_idle_, false)) {
    work_ready_.notify_one();
    --claims;
  }
  try {
    for (; tasks_ < most_tasks_ && tasks_ - running_tasks_ < claims; ++tasks_) {
      EnqueueOnWorker([this, gate = gate_] {
        Lock lock(gate->mutex);
        if (!gate->open) return;
        ++running_tasks_;
        Drain(lock, kSecondsPerTask);
        --running_tasks_;
        --tasks_;
        gate->open ? WakeWorkers() : batch_ready_.notify_all();
      });
    }
  } catch (const std::exception&) {
    // No task could be enqueued. The pipeline's own thread does the work, more
    // slowly.
  }
}

void Pipeline::StartReaders() {
  tried_readers_ = true;
  try {
    while (std::ssize(readers_) < *plan_.options.read_threads)
      readers_.emplace_back(&Pipeline::RunReader, this);
  } catch (const std::exception&) {
    // Carry on with the readers that did start.
  }
}

void Pipeline::Fetch(Claim& claim, Lock& lock) {
  lock.unlock();
  const Stopwatch stopwatch;
  {
    const auto is_closed = [this] { return !gate_->open; };
    const InterruptScope scope(is_closed);
    claim.fetched = claim.job->builder.Fetch(claim.begin);
  }
  const double seconds = stopwatch.Seconds();
  double bytes = 1;
  if (claim.fetched->ok()) {
    for (const Tensor& file : (*claim.fetched)->files)
      bytes += static_cast<double>(file.byte_size());
  }
  lock.lock();
  claim.job->seconds.read += seconds;
  Blend(bytes_per_fetch_, bytes, bytes_per_fetch_ == 0 ? 1 : 0.125);
  // Capped, so that one pre-empted fetch does not look like slow storage.
  Blend(
      seconds_per_fetch_,
      std::clamp(seconds - bytes * kSecondsPerByte, 0.0, 3 * kSlowFetchSeconds),
      0.125);
  if (!gate_->open) return;
  if (seconds_per_fetch_ > kSlowFetchSeconds && !tried_readers_) StartReaders();
}

void Pipeline::Work(Claim claim, Runner& runner, Lock& lock) {
  if (plan_.dataset->info().fetches && !claim.fetched) Fetch(claim, lock);
  WakeWorkers();
  Job& job = *claim.job;
  lock.unlock();
  const StageSeconds seconds =
      job.builder.Fill(claim.begin, claim.end, runner,
                       claim.fetched ? &*claim.fetched : nullptr);
  claim.fetched.reset();
  lock.lock();

  const int64_t rows = claim.end - claim.begin;
  const double per_row =
      (seconds.read + seconds.decode + seconds.transform + seconds.python) /
      static_cast<double>(rows);
  seconds_per_row_ = std::max(std::min(per_row, 2 * seconds_per_row_), 1e-9);
  job.seconds += seconds;
  job.unfinished -= rows;
  if (job.unfinished != 0) return;

  lock.unlock();
  BuiltBatch built = job.builder.Finish();
  lock.lock();
  job.result = std::move(built);
  if (!jobs_.empty() &&
      (consumer_naps_ ? jobs_.back() : jobs_.front()) == claim.job) {
    // Notify outside the lock, or the consumer would wake only to wait for it.
    lock.unlock();
    batch_ready_.notify_all();
    lock.lock();
  }
}

void Pipeline::Drain(Lock& lock, double most_seconds) {
  const Stopwatch stopwatch;
  const SerialScope serial;
  std::unique_ptr<Runner> runner = std::move(spare_runners_.back());
  spare_runners_.pop_back();
  while (gate_->open && stopwatch.Seconds() < most_seconds) {
    Claim claim;
    if (!fetched_.empty()) {
      claim = std::move(fetched_.front());
      fetched_.erase(fetched_.begin());
    } else if (!FetchesAhead()) {
      claim = ClaimRows(RowsPerClaim());
    }
    if (claim.job == nullptr) break;
    Work(std::move(claim), *runner, lock);
  }
  runner->Clear();
  spare_runners_.push_back(std::move(runner));
}

void Pipeline::RunOwnThread() {
  Lock lock(gate_->mutex);
  while (true) {
    Drain(lock, HUGE_VAL);
    own_thread_idle_ = true;
    work_ready_.wait(lock, [&] { return !own_thread_idle_ || !gate_->open; });
    if (!gate_->open) return;
  }
}

void Pipeline::RunReader() {
  Lock lock(gate_->mutex);
  while (true) {
    fetch_ready_.wait(lock, [&] {
      return !gate_->open ||
             (FetchesAhead() && unclaimed_rows_ > 0 && HasRoomToFetch());
    });
    if (!gate_->open) return;
    Claim claim = ClaimRows(1);
    if (unclaimed_rows_ > 0) fetch_ready_.notify_one();
    ++fetching_;
    Fetch(claim, lock);
    --fetching_;
    if (!gate_->open) return;
    fetched_.push_back(std::move(claim));
    WakeWorkers();
  }
}

}  // namespace headrace::internal
