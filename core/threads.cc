#include "headrace/core/threads.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

#include <unistd.h>
#include <climits>
#include "absl/numeric/int128.h"
#include "headrace/core/arena.h"
#include "headrace/core/cgroup.h"
#include "headrace/core/fork.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/launcher.h"

namespace headrace {
namespace {

std::atomic<int> chosen_threads = 0;
std::atomic<int> default_threads = 0;
thread_local bool serial = false;

// The caller and its helpers claim ranges until none is left. The caller waits
// for claimed ranges only, so it never waits for a worker to become free, and
// never runs another loop's work while it holds a lock or scratch memory.
class Loop {
 public:
  Loop(int64_t count, int64_t ranges,
       absl::FunctionRef<void(int64_t, int64_t)> body)
      : count_(count), ranges_(ranges), body_(body) {}

  void Work() {
    const SerialScope scope;
    for (int64_t range = next_++; range < ranges_; range = next_++) {
      std::exception_ptr error;
      try {
        if (!internal::InterruptScope::Check().ok()) interrupted_ = true;
        if (!interrupted_) body_(Start(range), Start(range + 1));
      } catch (...) {
        error = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      if (error_ == nullptr) error_ = std::move(error);
      if (++finished_ == ranges_) done_.notify_one();
    }
  }

  void Wait() {
    std::unique_lock lock(mutex_);
    done_.wait(lock, [&] { return finished_ == ranges_; });
    if (error_ != nullptr) std::rethrow_exception(std::move(error_));
    if (interrupted_) throw internal::Interrupted();
  }

 private:
  int64_t Start(int64_t range) const {
    return static_cast<int64_t>(absl::int128(count_) * range / ranges_);
  }

  const int64_t count_;
  const int64_t ranges_;
  const absl::FunctionRef<void(int64_t, int64_t)> body_;
  std::atomic<int64_t> next_ = 0;
  std::atomic<bool> interrupted_ = false;
  std::mutex mutex_;
  std::condition_variable done_;
  int64_t finished_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void internal::RefreshDefaultThreads() {
  const int quota = MakeOnce([] { return CpuQuota().value_or(INT_MAX); });
  const auto online = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  default_threads =
      std::min(ShareOfCpus(AvailableCpus(), online, quota), kMaxThreads);
}

int NumThreads() {
  if (const int chosen = chosen_threads; chosen != 0) return chosen;
  if (default_threads == 0) internal::RefreshDefaultThreads();
  return default_threads;
}

absl::Status SetNumThreads(int threads) {
  if (threads < 1 || threads > kMaxThreads) {
    return InvalidArgument("threads: ", threads, " is outside [1, ",
                           kMaxThreads, "]");
  }
  chosen_threads = threads;
  return absl::OkStatus();
}

int ParallelWidth() {
  return serial || !internal::WorkersUsable() ? 1 : NumThreads();
}

void ParallelFor(int64_t count, int64_t grain,
                 absl::FunctionRef<void(int64_t, int64_t)> body) {
  if (count <= 0) return;
  const int64_t most_ranges = count / std::max<int64_t>(grain, 1);
  const int64_t threads =
      most_ranges < 2 ? 1 : std::min<int64_t>(ParallelWidth(), most_ranges);
  // A few ranges per thread even out a late start. Long work that can be
  // interrupted gets more, because it stops only between ranges.
  constexpr int64_t kRangesPerThread = 4, kGrainsBetweenChecks = 32;
  const int64_t ranges = std::max(
      threads == 1 ? 1 : std::min(most_ranges, threads * kRangesPerThread),
      most_ranges > kGrainsBetweenChecks && internal::InterruptScope::Exists()
          ? most_ranges / kGrainsBetweenChecks
          : 1);
  if (ranges == 1) return body(0, count);

  const auto loop = std::make_shared<Loop>(count, ranges, body);
  try {
    for (int64_t i = 1; i < threads; ++i)
      internal::EnqueueOnWorker([loop] { loop->Work(); });
  } catch (const std::exception&) {
    // With fewer helpers, or none, this thread does the rest.
  }
  loop->Work();
  loop->Wait();
}

SerialScope::SerialScope() : was_serial_(serial) { serial = true; }

SerialScope::~SerialScope() { serial = was_serial_; }

}  // namespace headrace
