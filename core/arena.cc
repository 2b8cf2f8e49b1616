#include "headrace/core/arena.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <bitset>
#include <climits>
#include <future>
#include <utility>

#include "headrace/core/fork.h"
#include "oneapi/tbb/global_control.h"
#include "oneapi/tbb/info.h"
#include "oneapi/tbb/task_arena.h"

// TSan cannot see oneTBB's own synchronisation. So this file is built without
// TSan. In a program that links TSan, these hooks tell it that a task runs
// after the call that enqueued it.
extern "C" {
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
[[gnu::weak]] void __lsan_ignore_object(const void* address);
}

namespace headrace::internal {
namespace {

using ThreadKeys = std::bitset<PTHREAD_KEYS_MAX>;

// Written under a ForkDelay, so a child sees both or neither.
bool started = false;
ThreadKeys tbb_keys;

std::atomic<bool> usable = true;

// oneTBB and its allocator keep state for each thread that has loaded or called
// them, and clean it up under their locks at exit. In a forked child, those
// locks may be held by a worker that no longer exists. oneTBB has no call that
// drops the state, so this clears its pthread keys.
void AbandonTbb() {
  if (!started) return;
  usable = false;
  for (pthread_key_t key = 0; key < tbb_keys.size(); ++key)
    if (tbb_keys[key]) pthread_setspecific(key, nullptr);
}

[[maybe_unused]] const int tbb_fork_watch =
    pthread_atfork(nullptr, nullptr, AbandonTbb);

ThreadKeys KeysWithValues() {
  ThreadKeys keys;
  for (pthread_key_t key = 0; key < keys.size(); ++key)
    keys[key] = pthread_getspecific(key) != nullptr;
  return keys;
}

// The process has one arena, never destroyed: an arena with a task still
// waiting cannot be freed.
tbb::task_arena& Arena() {
  return *MakeOnce([] {
    // Callers limit how many tasks they enqueue, so spare slots do no harm.
    constexpr int kFewestSlots = 64;
    const int slots = std::max(AvailableCpus(), kFewestSlots);
    // oneTBB 2021 prints a warning if they outnumber its threads just now.
    const tbb::global_control for_the_moment(
        tbb::global_control::max_allowed_parallelism, slots + 1);
    auto arena =
        std::make_unique<tbb::task_arena>(slots, /*reserved_for_masters=*/0);
    // Initialising loads libraries. Do it on this thread, which may already
    // hold the dynamic loader's lock.
    arena->initialize();
    // Finds oneTBB's pthread keys: those that it sets on a new thread.
    std::async(std::launch::async, [&] {
      const ThreadKeys before = KeysWithValues();
      arena->execute([] {});
      tbb_keys = KeysWithValues() & ~before;
    }).get();
    started = true;
    return arena;
  });
}

}  // namespace

void EnqueueOnWorker(absl::AnyInvocable<void()> task) {
  auto owned = std::make_unique<absl::AnyInvocable<void()>>(std::move(task));
  // LeakSanitizer does not scan oneTBB's memory, where a task may wait at exit.
  if (__lsan_ignore_object != nullptr) __lsan_ignore_object(owned.get());
  if (__tsan_release != nullptr) __tsan_release(owned.get());
  Arena().enqueue([pending = owned.get()] {
    if (__tsan_acquire != nullptr) __tsan_acquire(pending);
    (*pending)();
    delete pending;
  });
  static_cast<void>(owned.release());
}

bool WorkersUsable() { return usable; }

int AvailableCpus() {
  return MakeOnce([] { return tbb::info::default_concurrency(); });
}

ThreadLimitForTest::ThreadLimitForTest(int threads)
    : control_(std::make_shared<tbb::global_control>(
          tbb::global_control::max_allowed_parallelism, threads)) {}

}  // namespace headrace::internal
