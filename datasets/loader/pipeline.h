#ifndef HEADRACE_DATASETS_LOADER_PIPELINE_H_
#define HEADRACE_DATASETS_LOADER_PIPELINE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "headrace/datasets/loader/batch_builder.h"

namespace headrace::internal {

// Builds the batches that it is asked for, in parallel, and hands them out in
// the order asked. Its methods are for one thread.
//
// Work is claimed in runs of rows, oldest batch first, by the pipeline's own
// thread and by tasks on oneTBB. A task returns as soon as there is nothing to
// claim, so a loader that nobody reads holds no shared worker, and the own
// thread ensures progress when all shared workers are busy. When fetches turn
// out to be slow, they move to reader threads, which are free to block.
class Pipeline {
 public:
  // Throws if no thread can be started.
  explicit Pipeline(const LoaderPlan& plan);

  // Waits for the rows that are being filled, and for no others.
  ~Pipeline();

  void Request(BatchRequest request);
  int64_t requested() const { return std::ssize(jobs_); }

  // Forgets every request.
  void Clear();

  // Both act on the oldest request, which must exist. Take() needs its batch to
  // be ready.
  bool WaitUntil(std::chrono::steady_clock::time_point deadline);
  BuiltBatch Take();

  // How many requests it takes to keep every thread busy, as of the last
  // Take().
  int64_t wanted() const { return wanted_; }

  // How many threads share the reading.
  int reading_threads() const;

 private:
  struct Job;
  struct Claim;

  // Outlives the pipeline, for tasks that start after it has gone.
  struct Gate {
    std::mutex mutex;
    std::atomic<bool> open = true;  // Changed only with the lock.
  };

  using Lock = std::unique_lock<std::mutex>;

  // Call these with the lock held. Those with a Lock parameter release it while
  // they work.
  bool FetchesAhead() const;
  bool HasRoomToFetch() const;
  int64_t RowsPerClaim() const;
  Claim ClaimRows(int64_t most);
  void WakeWorkers();
  void StartReaders();
  void Drain(Lock& lock, double most_seconds);
  void Fetch(Claim& claim, Lock& lock);
  void Work(Claim claim, Runner& runner, Lock& lock);

  void RunOwnThread();
  void RunReader();

  const LoaderPlan& plan_;
  const int threads_;
  const int most_tasks_;  // 0 in a forked child.
  const std::shared_ptr<Gate> gate_ = std::make_shared<Gate>();
  std::condition_variable work_ready_;
  std::condition_variable fetch_ready_;
  std::condition_variable batch_ready_;

  std::deque<std::shared_ptr<Job>> jobs_;
  int64_t unclaimed_rows_ = 0;
  std::vector<Claim> fetched_;
  int64_t fetching_ = 0;  // By the readers.
  std::vector<std::unique_ptr<Runner>> spare_runners_;
  int tasks_ = 0;  // Enqueued or running.
  int running_tasks_ = 0;
  bool own_thread_idle_ = false;
  bool consumer_naps_ = false;
  int64_t wanted_ = 0;

  // Running estimates. They affect the scheduling, and never a result.
  double seconds_per_row_ = 1;
  double seconds_per_fetch_ = 0;
  double bytes_per_fetch_ = 0;  // It is 0 until a fetch has ended.

  std::vector<std::thread> readers_;
  bool tried_readers_ = false;
  std::thread own_thread_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_LOADER_PIPELINE_H_
