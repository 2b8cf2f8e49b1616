#include "headrace/core/try_parallel_for.h"

#include <mutex>
#include <utility>

#include "headrace/core/threads.h"

namespace headrace {

absl::Status TryParallelFor(
    int64_t count, int64_t grain,
    absl::FunctionRef<absl::Status(int64_t, int64_t)> body) {
  std::mutex mutex;
  absl::Status error;
  int64_t error_at = count;
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    absl::Status status = body(begin, end);
    if (status.ok()) return;
    const std::lock_guard lock(mutex);
    if (begin > error_at) return;
    error_at = begin;
    error = std::move(status);
  });
  return error;
}

}  // namespace headrace
