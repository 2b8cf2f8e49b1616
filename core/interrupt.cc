#include "headrace/core/interrupt.h"

#include <utility>

namespace headrace::internal {
namespace {

thread_local const InterruptScope* innermost = nullptr;

}  // namespace

InterruptScope::InterruptScope(absl::FunctionRef<bool()> should_stop)
    : should_stop_(should_stop), outer_(std::exchange(innermost, this)) {}

InterruptScope::~InterruptScope() { innermost = outer_; }

bool InterruptScope::Exists() { return innermost != nullptr; }

absl::Status InterruptScope::Check() {
  return innermost != nullptr && innermost->should_stop_()
             ? absl::CancelledError("interrupted")
             : absl::OkStatus();
}

}  // namespace headrace::internal
