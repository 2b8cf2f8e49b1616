// How many threads headrace uses, and the parallel loop of its operators.

#ifndef HEADRACE_CORE_THREADS_H_
#define HEADRACE_CORE_THREADS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"

namespace headrace {

inline constexpr int kMaxThreads = 1024;

// The most threads that one operator uses, and a loader's default. At first it
// is this process's share of the CPUs: those that it may run on, within its
// container's quota, divided among a launcher's ranks on the host. No result
// depends on it.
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

// Makes NumThreads() read the environment again: a launcher such as Lightning's
// sets its variables in a process that is already running.
void RefreshDefaultThreads();

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_CORE_THREADS_H_
