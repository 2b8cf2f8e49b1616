// How many threads headrace uses, and the parallel loop of its operators.

#ifndef HEADRACE_CORE_THREADS_H_
#define HEADRACE_CORE_THREADS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"

namespace headrace {

inline constexpr int kMaxThreads = 1024;

// The most threads that one operator uses. At first it is HEADRACE_THREADS, or
// OMP_NUM_THREADS, or this process's share of the CPUs: those that it may run
// on, within its container's quota, divided among a launcher's ranks on the
// host. SetNumThreads() sets a loader's default too. No result depends on it.
int NumThreads();
absl::Status SetNumThreads(int threads);

// Calls `body(begin, end)` on ranges that cover [0, count) once, each of at
// least `grain` items unless `count` is less. They run concurrently on oneTBB,
// or as one range on the calling thread where ParallelWidth() is 1. An
// exception from `body` is thrown again here.
void ParallelFor(int64_t count, int64_t grain,
                 absl::FunctionRef<void(int64_t, int64_t)> body);

// The most threads that a ParallelFor from here would use: NumThreads(), but 1
// in a SerialScope, in another ParallelFor and in a forked child.
int ParallelWidth();

// While a SerialScope exists, operators called on its thread stay on that
// thread.
class SerialScope {
 public:
  SerialScope();
  ~SerialScope();
  SerialScope(const SerialScope&) = delete;
  SerialScope& operator=(const SerialScope&) = delete;

 private:
  bool was_serial_;
};

namespace internal {

// A loader's default, which ignores OMP_NUM_THREADS since torchrun sets that to
// 1. This reads the environment anew, and makes NumThreads() do so: a launcher
// such as Lightning's sets its variables in a process that is already running.
int LoaderThreads();

// The threads among which one long job may be split, where splitting has a cost
// that only idle threads repay. NumThreads() is divided among the shares that
// exist and the unfinished ranges of every ParallelFor. So a lone request gets
// all threads, and a busy server or the start of a batch gets one each.
class ThreadShare {
 public:
  // `most` is how many parts the job is worth. A SerialScope allows one, and so
  // does a forked process in which SetNumThreads() has not been called.
  explicit ThreadShare(int64_t most);
  ~ThreadShare();
  ThreadShare(const ThreadShare&) = delete;
  ThreadShare& operator=(const ThreadShare&) = delete;

  int parts() const { return parts_; }

  // Where `part` begins among `count` items that are divided evenly.
  int64_t Start(int64_t part, int64_t count) const {
    return count * part / parts_;
  }

  // Calls `body` once with each number below parts().
  void Run(absl::FunctionRef<void(int64_t)> body) const;

 private:
  const bool is_counted_;
  int parts_ = 1;
};

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_CORE_THREADS_H_
