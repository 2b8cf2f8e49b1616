#include "headrace/datasets/storage/http/pool.h"

#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

#include "headrace/core/fork.h"

namespace headrace::internal {

HandlePool& HandlePool::OfThisProcess() {
  // A forked child must neither use nor close its parent's connections.
  static constinit std::mutex mutex;
  auto& pools = MakeOnce([] {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return std::map<uint32_t, HandlePool>();
  });
  const ForkSafeLock lock(mutex);
  return pools[ForkGeneration()];
}

bool HandlePool::HasRoom() {
  if (!idle_.empty() || busy_ == 0) return true;
  if (budget_ == 0 || budget_age_.Seconds() > 1) {
    constexpr int64_t kDescriptorsEach = kConnectionsEach + 2;  // To wake it.
    rlimit limit = {};
    getrlimit(RLIMIT_NOFILE, &limit);
    int64_t free = std::min<rlim_t>(limit.rlim_cur, 1 << 20);
    std::error_code error;
    for (std::filesystem::directory_iterator open("/proc/self/fd", error), end;
         !error && open != end; open.increment(error))
      --free;
    if (error == std::errc::too_many_files_open) free = 0;
    budget_ = std::max<int64_t>((free / kDescriptorsEach + busy_) / 2, 1);
    budget_age_ = {};
  }
  return busy_ < budget_;
}

std::optional<HandlePool::Handle> HandlePool::TryTake(std::string_view host,
                                                      std::string trust) {
  constexpr std::chrono::milliseconds kMoment(50);
  std::unique_lock lock(mutex_);
  if (!returned_.wait_for(lock, kMoment, [this] { return HasRoom(); }))
    return std::nullopt;
  if (const auto pause = paused_until_.find(host);
      pause != paused_until_.end() && Clock::now() < pause->second) {
    lock.unlock();
    returned_.notify_one();
    std::this_thread::sleep_for(kMoment);
    return std::nullopt;
  }
  ++busy_;
  Handle handle;
  if (!idle_.empty()) {
    handle = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  if (handle.curl != nullptr && handle.trust == trust) return handle;
  curl_easy_cleanup(handle.curl);
  return Handle{curl_easy_init(), std::move(trust)};
}

void HandlePool::Return(Handle handle) {
  curl_easy_reset(handle.curl);
  const std::lock_guard lock(mutex_);
  --busy_;
  idle_.push_back(std::move(handle));
  returned_.notify_one();
}

void HandlePool::Pause(std::string_view host, double seconds) {
  const std::lock_guard lock(mutex_);
  Clock::time_point& until = paused_until_[std::string(host)];
  until = std::max(until,
                   Clock::now() + std::chrono::ceil<Clock::duration>(
                                      std::chrono::duration<double>(seconds)));
}

}  // namespace headrace::internal
