#include "headrace/core/arena.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/base/no_destructor.h"
#include "oneapi/tbb/global_control.h"
#include "oneapi/tbb/info.h"
#include "oneapi/tbb/task_arena.h"

// TSan cannot see oneTBB's own synchronisation. So this file is built without
// it, and tells it, where it is linked, that a task follows its Enqueue.
extern "C" {
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
[[gnu::weak]] void __lsan_ignore_object(const void* address);
}

namespace headrace::internal {
namespace {

std::atomic<bool> started = false;
std::atomic<bool> usable = true;
std::atomic<uint32_t> generation = 0;

[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] {
  ++generation;
  if (started) usable = false;
});

}  // namespace

void EnqueueOnWorker(absl::AnyInvocable<void()> task) {
  // One for the process: an arena with a task still waiting cannot be freed.
  // Callers bound their own tasks, so its slots need only be enough.
  constexpr int kFewestSlots = 64;
  started = true;
  static absl::NoDestructor<tbb::task_arena> arena(
      std::max(AvailableCpus(), kFewestSlots), /*reserved_for_masters=*/0);
  auto owned = std::make_unique<absl::AnyInvocable<void()>>(std::move(task));
  // LeakSanitizer does not scan oneTBB's memory, where a task may wait at exit.
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(owned.get());
  if (__tsan_release != nullptr) __tsan_release(owned.get());
  arena->enqueue([pending = owned.get()] {
    if (__tsan_acquire != nullptr) __tsan_acquire(pending);
    (*pending)();
    delete pending;
  });
  static_cast<void>(owned.release());
}

bool WorkersUsable() { return usable; }

uint32_t ForkGeneration() { return generation; }

int AvailableCpus() {
  static const int cpus = tbb::info::default_concurrency();
  return cpus;
}

ThreadLimitForTest::ThreadLimitForTest(int threads)
    : control_(std::make_shared<tbb::global_control>(
          tbb::global_control::max_allowed_parallelism, threads)) {}

}  // namespace headrace::internal
