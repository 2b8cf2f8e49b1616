// The one place that touches oneTBB.

#ifndef HEADRACE_CORE_ARENA_H_
#define HEADRACE_CORE_ARENA_H_

#include <memory>

#include "absl/functional/any_invocable.h"

namespace headrace::internal {

// Runs `task` on one of oneTBB's workers, at some time. They may all be busy,
// so the caller must be able to finish alone. A task owns whatever it uses, and
// neither throws nor waits for other work. Needs WorkersUsable().
void EnqueueOnWorker(absl::AnyInvocable<void()> task);

// False in a child forked after the first task: oneTBB does not survive a
// fork.
bool WorkersUsable();

int AvailableCpus();

// While this object exists, oneTBB runs `threads` threads, even on fewer CPUs.
class ThreadLimitForTest {
 public:
  explicit ThreadLimitForTest(int threads);

 private:
  std::shared_ptr<void> control_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_ARENA_H_
