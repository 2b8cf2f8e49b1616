// Keeps state that the whole process shares usable in a forked child. A child
// has one thread, so a lock that another thread held at the fork stays held
// there for ever.

#ifndef HEADRACE_CORE_FORK_H_
#define HEADRACE_CORE_FORK_H_

#include <atomic>
#include <cstdint>
#include <mutex>
#include <type_traits>

namespace headrace::internal {

// A number that differs between a process and its forked child.
uint32_t ForkGeneration();

// While a ForkDelay exists, a fork() on any other thread waits. Delays may
// nest, and several threads may hold one at once. Hold one briefly, and call no
// user code meanwhile.
class ForkDelay {
 public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;
};

// Locks `mutex` and delays fork() meanwhile, so no child inherits it locked.
class ForkSafeLock {
 public:
  explicit ForkSafeLock(std::mutex& mutex) : lock_(mutex) {}

 private:
  ForkDelay delay_;
  std::lock_guard<std::mutex> lock_;
};

// Calls the lambda `make` once, and returns that result ever after. The result
// is never destroyed. Use it in place of a static local, whose hidden lock a
// child could find held.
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
