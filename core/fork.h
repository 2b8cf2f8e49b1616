// Keeps state that the whole process shares usable in a forked child. A child
// has one thread, so a lock that any other held stays held there for ever.

#ifndef HEADRACE_CORE_FORK_H_
#define HEADRACE_CORE_FORK_H_

#include <atomic>
#include <cstdint>
#include <mutex>
#include <type_traits>

namespace headrace::internal {

// Changes in each forked child.
uint32_t ForkGeneration();

// While one lives, fork() waits on every other thread. They nest, and do not
// exclude each other. Keep one briefly, and run no user's code under it.
class ForkDelay {
 public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
};

// Holds `mutex`, which no child then finds locked.
class ForkSafeLock {
 public:
  explicit ForkSafeLock(std::mutex& mutex) : lock_(mutex) {}

 private:
  ForkDelay delay_;
  std::lock_guard<std::mutex> lock_;
};

// What the lambda `make` gave at the first call, kept for ever. Use it in place
// of a static local, whose hidden lock a child could find held.
template <class Make>
  requires std::is_empty_v<Make>
std::invoke_result_t<Make>& MakeOnce(Make make) {
  using Made = std::invoke_result_t<Make>;
  static constinit std::atomic<Made*> ready = nullptr;
  if (Made* made = ready.load(std::memory_order_acquire)) [[likely]]
    return *made;
  const ForkDelay delay;
  static Made* const made = new Made(make());
  ready.store(made, std::memory_order_release);
  return *made;
}

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_FORK_H_
