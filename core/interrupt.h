// Lets a host, such as Python on Ctrl-C, stop long work on one of its threads.

#ifndef HEADRACE_CORE_INTERRUPT_H_
#define HEADRACE_CORE_INTERRUPT_H_

#include <exception>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"

namespace headrace::internal {

// While one exists, long work on its thread asks `should_stop` now and then.
// That must be cheap, and stay true once it has been true.
class InterruptScope {
 public:
  // `should_stop` must outlive the scope.
  explicit InterruptScope(absl::FunctionRef<bool()> should_stop);
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;

  // Whether the calling thread is in a scope.
  static bool Exists();

  // kCancelled if the calling thread's work should stop.
  static absl::Status Check();

 private:
  const absl::FunctionRef<bool()> should_stop_;
  const InterruptScope* const outer_;
};

// Thrown by a ParallelFor that stops early, since it returns no Status.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_INTERRUPT_H_
