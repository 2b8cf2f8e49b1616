#ifndef HEADRACE_DATASETS_STORAGE_HTTP_POOL_H_
#define HEADRACE_DATASETS_STORAGE_HTTP_POOL_H_

#include <curl/curl.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/stopwatch.h"

namespace headrace::internal {

// The libcurl handles of a process, with their open connections. Together they
// take about half of the file descriptors that the program leaves free.
class HandlePool {
 public:
  static constexpr long kConnectionsEach = 2;  // To an origin and its target.

  struct Handle {
    CURL* curl = nullptr;  // Null if libcurl does not start.
    std::string trust;     // What its connections were verified against.
  };

  static HandlePool& OfThisProcess();

  // Gives up after a moment, if all handles are busy or `host` is paused.
  std::optional<Handle> TryTake(std::string_view host, std::string trust);
  void Return(Handle handle);

  void Pause(std::string_view host, double seconds);

 private:
  using Clock = std::chrono::steady_clock;

  bool HasRoom();

  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<Handle> idle_;
  int64_t busy_ = 0, budget_ = 0;
  Stopwatch budget_age_;
  std::map<std::string, Clock::time_point, std::less<>> paused_until_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_HTTP_POOL_H_
