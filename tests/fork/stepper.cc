#include "headrace/tests/fork/stepper.h"

#include <dlfcn.h>
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <memory>
#include <thread>

#include "absl/base/config.h"

#if defined(__x86_64__) && !defined(ABSL_HAVE_ADDRESS_SANITIZER) && \
    !defined(ABSL_HAVE_THREAD_SANITIZER)
#define HEADRACE_CAN_STEP
#endif

namespace headrace::test {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> stepping = false;
std::atomic<bool> any_stopped = false;
std::atomic<uint64_t> resumes = 0;
std::atomic<Clock::time_point> stops_end = Clock::time_point::max();

#ifdef HEADRACE_CAN_STEP

// Whether this is the first visit. Two addresses may share a slot, which only
// loses a stop.
bool Visit(uint64_t address) {
  constexpr int kBits = 22;
  static std::array<bool, 1 << kBits> visited;
  const uint64_t slot = address * 0x9E3779B97F4A7C15 >> (64 - kBits);
  return !std::atomic_ref(visited[slot]).exchange(true);
}

void OnStep(int, siginfo_t*, void* context) {
  const auto may_stop = [] { return Clock::now() < stops_end.load(); };
  const auto& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  if (!may_stop() || !Visit(machine.gregs[REG_RIP])) return;
  const int saved_errno = errno;
  const uint64_t resumes_before = resumes;
  any_stopped = true;
  while (resumes == resumes_before && may_stop())
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  errno = saved_errno;
}

// Returns the old setting.
[[gnu::noinline]] bool SetTrapFlag(bool on) {
  constexpr uint64_t kTrapFlag = 0x100;
  const uint64_t flags = __builtin_ia32_readeflags_u64();
  __builtin_ia32_writeeflags_u64(on ? flags | kTrapFlag : flags & ~kTrapFlag);
  return (flags & kTrapFlag) != 0;
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
};

void* RunStepping(void* owned) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(owned));
  struct sigaction action = {};
  action.sa_sigaction = OnStep;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGTRAP, &action, nullptr);
  SetTrapFlag(true);
  void* result = start->function(start->argument);
  SetTrapFlag(false);
  return result;
}

// Takes the place of libc's, for oneTBB and the standard library too.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* options,
                              void* (*function)(void*),
                              void* argument) noexcept {
  // libc blocks every signal while it starts a thread, so a trap would kill.
  const bool was_stepping = SetTrapFlag(false);
  const auto create = reinterpret_cast<decltype(&::pthread_create)>(
      dlsym(RTLD_NEXT, "pthread_create"));
  const int error = stepping ? create(thread, options, RunStepping,
                                      new ThreadStart{function, argument})
                             : create(thread, options, function, argument);
  SetTrapFlag(was_stepping);
  return error;
}

#endif  // HEADRACE_CAN_STEP

}  // namespace

bool CanStep() {
#ifdef HEADRACE_CAN_STEP
  return true;
#else
  return false;
#endif
}

void StepNewThreads() {
  pthread_atfork(nullptr, nullptr, [] { stepping = false; });
  stepping = true;
}

bool AnyThreadIsStopped() { return any_stopped; }

void ResumeStoppedThreads() {
  any_stopped = false;
  ++resumes;
}

void RunWithoutDeadlock(absl::FunctionRef<void()> work) {
  stops_end = Clock::now() + std::chrono::milliseconds(2);
  work();
  stops_end = Clock::time_point::max();
}

}  // namespace headrace::test
