#include "headrace/core/threads.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <condition_variable>
#include <exception>
#include <fstream>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/numeric/int128.h"
#include "absl/strings/numbers.h"
#include "headrace/core/arena.h"
#include "headrace/core/cgroup.h"
#include "headrace/core/environment.h"
#include "headrace/core/fork.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/launcher.h"
#include "headrace/core/warning.h"

namespace headrace {
namespace {

std::atomic<int> chosen_threads = 0;
std::atomic<int> default_threads = 0;
thread_local bool serial = false;
thread_local bool in_loop = false;

// The jobs that use a thread or wait for one: see ThreadShare.
std::atomic<int64_t> backlog = 0;

// The caller and its helpers claim ranges until none is left. The caller waits
// for claimed ranges only, so it never waits for a worker to become free, and
// never runs another loop's work while it holds a lock or scratch memory.
class Loop {
 public:
  // The parts of a share are short, and its owner has counted them as one job.
  Loop(int64_t count, int64_t ranges,
       absl::FunctionRef<void(int64_t, int64_t)> body, bool is_share)
      : count_(count), ranges_(ranges), body_(body), is_share_(is_share) {
    if (!is_share_) backlog += ranges_;
  }

  static void Run(const std::shared_ptr<Loop>& loop, int64_t threads) {
    try {
      for (int64_t i = 1; i < threads; ++i)
        internal::EnqueueOnWorker([loop] { loop->Work(); });
    } catch (const std::exception&) {
      // With fewer helpers, or none, this thread does the rest.
    }
    loop->Work();
    loop->Wait();
  }

 private:
  void Work() {
    const bool was_in_loop = std::exchange(in_loop, true);
    const absl::Cleanup leave = [was_in_loop] { in_loop = was_in_loop; };
    for (int64_t range = next_++; range < ranges_; range = next_++) {
      std::exception_ptr error;
      try {
        if (!is_share_ && !internal::InterruptScope::Check().ok())
          interrupted_ = true;
        if (!interrupted_) body_(Start(range), Start(range + 1));
      } catch (...) {
        error = std::current_exception();
      }
      if (!is_share_) --backlog;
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

  int64_t Start(int64_t range) const {
    return static_cast<int64_t>(absl::int128(count_) * range / ranges_);
  }

  const int64_t count_;
  const int64_t ranges_;
  const absl::FunctionRef<void(int64_t, int64_t)> body_;
  const bool is_share_;
  std::atomic<int64_t> next_ = 0;
  std::atomic<bool> interrupted_ = false;
  std::mutex mutex_;
  std::condition_variable done_;
  int64_t finished_ = 0;
  std::exception_ptr error_;
};

int ShareOfHost() {
  const int quota =
      internal::MakeOnce([] { return internal::CpuQuota().value_or(INT_MAX); });
  const auto online = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return std::min(
      internal::ShareOfCpus(internal::AvailableCpus(), online, quota),
      kMaxThreads);
}

// A forked process is nearly always one of several workers, which keep the CPUs
// busy. The kernel knows, even if this library was loaded after the fork.
bool IsForked() {
  constexpr uint32_t kForkedWithoutExec = 0x40;
  std::string line, skipped;
  std::getline(std::ifstream("/proc/self/stat"), line, '\0');
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int i = 0; i < 6; ++i) fields >> skipped;
  uint32_t flags = 0;
  fields >> flags;
  return (flags & kForkedWithoutExec) != 0;
}

// OpenMP allows a list, whose first number is for the outermost loops.
std::optional<int> ThreadsIn(const char* variable) {
  const std::string text = internal::FromEnvironment({variable});
  if (text.empty()) return std::nullopt;
  if (int threads = 0;
      absl::SimpleAtoi(text.substr(0, text.find(',')), &threads) && threads > 0)
    return std::min(threads, kMaxThreads);
  Warn(absl::StrCat(variable, " is ", Quoted(text),
                    ", which is no number of threads, so it is ignored"));
  return std::nullopt;
}

}  // namespace

int internal::LoaderThreads() {
  default_threads = 0;
  const int chosen = chosen_threads;
  return chosen != 0 ? chosen
                     : ThreadsIn("HEADRACE_THREADS").value_or(ShareOfHost());
}

int NumThreads() {
  if (const int chosen = chosen_threads; chosen != 0) return chosen;
  if (const int known = default_threads; known != 0) return known;
  return default_threads =
             ThreadsIn("HEADRACE_THREADS")
                 .value_or(
                     ThreadsIn("OMP_NUM_THREADS").value_or(ShareOfHost()));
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
  return serial || in_loop || !internal::WorkersUsable() ? 1 : NumThreads();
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

  Loop::Run(std::make_shared<Loop>(count, ranges, body, /*is_share=*/false),
            threads);
}

internal::ThreadShare::ThreadShare(int64_t most)
    : is_counted_(most > 1 && !in_loop) {
  if (most <= 1) return;
  const int64_t jobs = is_counted_ ? ++backlog : backlog.load();
  if (serial || !WorkersUsable() || (chosen_threads == 0 && IsForked())) return;
  parts_ = static_cast<int>(
      std::clamp<int64_t>(NumThreads() / std::max<int64_t>(jobs, 1), 1, most));
}

internal::ThreadShare::~ThreadShare() {
  if (is_counted_) --backlog;
}

void internal::ThreadShare::Run(absl::FunctionRef<void(int64_t)> body) const {
  if (parts_ == 1) return body(0);
  const auto one = [body](int64_t part, int64_t) { body(part); };
  Loop::Run(std::make_shared<Loop>(parts_, parts_, one, /*is_share=*/true),
            parts_);
}

SerialScope::SerialScope() : was_serial_(serial) { serial = true; }

SerialScope::~SerialScope() { serial = was_serial_; }

}  // namespace headrace
