#include "headrace/core/waiting_threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <vector>

#include "headrace/core/interrupt.h"

namespace headrace::internal {

void ForEachWaiting(int64_t count, int threads,
                    absl::FunctionRef<void(int64_t)> body) {
  std::atomic<int64_t> next = 0;
  std::atomic<bool> stopped = false;
  const auto work = [&] {
    const auto should_stop = [&stopped] { return stopped.load(); };
    const InterruptScope scope(should_stop);
    for (int64_t i = next++; i < count && !stopped; i = next++) body(i);
  };
  std::vector<std::future<void>> workers;
  try {
    while (std::ssize(workers) < std::min<int64_t>(count, threads))
      workers.push_back(std::async(std::launch::async, work));
  } catch (const std::system_error&) {
    if (workers.empty()) throw;
  }
  for (const std::future<void>& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(20)) !=
           std::future_status::ready) {
      if (!InterruptScope::Check().ok()) stopped = true;
    }
  }
  for (std::future<void>& worker : workers) worker.get();
  if (stopped) throw Interrupted();
}

}  // namespace headrace::internal
