#include "headrace/core/fork.h"

#include <pthread.h>

#include <chrono>
#include <thread>

namespace headrace::internal {
namespace {

// The number of ForkDelay objects alive, or kForking during a fork. It is an
// atomic because a lock would have to be reinitialised in the child.
constexpr int kForking = -1;
std::atomic<int> delays = 0;
std::atomic<uint32_t> generation = 0;

// Other fork handlers run on the forking thread, and may call this library.
thread_local bool is_forking = false;

void Pause() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

void BeginFork() {
  for (int none = 0; !delays.compare_exchange_strong(none, kForking); none = 0)
    Pause();
  is_forking = true;
}

void EndFork() {
  is_forking = false;
  delays = 0;
}

[[maybe_unused]] const int fork_watch = pthread_atfork(BeginFork, EndFork, [] {
  ++generation;
  EndFork();
});

}  // namespace

uint32_t ForkGeneration() { return generation; }

ForkDelay::ForkDelay() {
  if (is_forking) return;
  int seen = delays;
  do {
    for (; seen == kForking; seen = delays) Pause();
  } while (!delays.compare_exchange_weak(seen, seen + 1));
}

ForkDelay::~ForkDelay() {
  if (!is_forking) --delays;
}

}  // namespace headrace::internal
