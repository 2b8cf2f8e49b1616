#ifndef HEADRACE_CORE_WAITING_THREADS_H_
#define HEADRACE_CORE_WAITING_THREADS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace headrace::internal {

// Calls `body` with each number below `count`, in order of starting, on up to
// `threads` threads of its own. It is for work that waits, which would idle
// ParallelFor's. They stop for the caller's InterruptScope, and an exception
// from one of them comes out here.
void ForEachWaiting(int64_t count, int threads,
                    absl::FunctionRef<void(int64_t)> body);

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_WAITING_THREADS_H_
