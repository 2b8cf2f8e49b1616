// Runs the library's work without the GIL, so that Ctrl-C still acts on it, and
// issues its warnings afterwards. Every function here is called with the GIL.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_WORK_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_WORK_H_

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "absl/functional/any_invocable.h"
#include "headrace/core/interrupt.h"
#include "headrace/tools/python/bindings/gil.h"
#include "headrace/tools/python/bindings/warnings.h"

namespace headrace::python {

// The longest that a wait may keep Python's signal handlers from running.
inline constexpr std::chrono::milliseconds kSignalInterval(20);

// For an InterruptScope: runs Python's signal handlers now and then, and asks
// to stop once one of them has raised.
class SignalWatch {
 public:
  bool operator()() const;
  void RaiseAnyKept() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  mutable std::optional<std::chrono::steady_clock::time_point> next_check_;
  mutable std::exception_ptr raised_;
};

// Returns `work()`, run on this thread. A signal stops it between the ranges of
// a ParallelFor or between reads, and nothing goes on afterwards.
template <class Work>
auto WithoutGil(const Work& work) {
  const SignalWatch watch;
  try {
    auto result = [&] {
      const GilRelease release;
      const internal::InterruptScope scope(watch);
      return work();
    }();
    watch.RaiseAnyKept();
    IssueWarnings();
    return result;
  } catch (const internal::Interrupted&) {
    watch.RaiseAnyKept();
    throw;
  }
}

void RunOnOwnThread(absl::AnyInvocable<void()> task);

// The same for work that may stall, or that cannot stop soon. It gets a thread
// of its own, for some 50 microseconds. A signal tells it to stop and does not
// wait for that, so `work` must own all that it uses.
template <class Work>
auto OnOwnThread(Work work) {
  const auto result =
      std::make_shared<std::optional<std::invoke_result_t<Work&>>>();
  RunOnOwnThread(
      [result, work = std::move(work)]() mutable { result->emplace(work()); });
  return std::move(**result);
}

// Drops `object`, but waits only briefly for a destructor that stalls.
void DropWithoutStalling(std::shared_ptr<void> object);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_WORK_H_
