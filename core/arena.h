// The one place that touches oneTBB.

#ifndef HEADRACE_CORE_ARENA_H_
#define HEADRACE_CORE_ARENA_H_

#include <cstdint>
#include <memory>

#include "absl/functional/any_invocable.h"

namespace headrace::internal {

// A share of oneTBB's workers, which help a thread that the caller owns. They
// may all be busy elsewhere, so that thread must be able to finish alone.
class Arena {
 public:
  explicit Arena(int workers);
  ~Arena();  // Does not wait: a task owns whatever it uses.

  // Runs `task` on a worker, at some time. It must neither throw nor wait for
  // other work. Not to be called unless WorkersUsable().
  void Enqueue(absl::AnyInvocable<void()> task);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// False in a child forked after the first Arena: oneTBB does not survive a
// fork.
bool WorkersUsable();

// Changes in each forked child.
uint32_t ForkGeneration();

int AvailableCpus();

// While one lives, oneTBB runs this many threads, even on fewer CPUs.
class ThreadLimitForTest {
 public:
  explicit ThreadLimitForTest(int threads);

 private:
  std::shared_ptr<void> control_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_ARENA_H_
