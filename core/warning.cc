#include "headrace/core/warning.h"

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <mutex>
#include <set>

#include "headrace/core/fork.h"
#include "headrace/core/status.h"

namespace headrace {
namespace {

void Print(std::string_view message) {
  std::fprintf(stderr, "headrace: warning: %s\n", Printable(message).c_str());
}

std::atomic<WarningHandler> current_handler = Print;
std::mutex given_mutex;

// The hashes of the messages so far.
std::set<size_t>& Given() {
  return internal::MakeOnce([] { return std::set<size_t>(); });
}

}  // namespace

void Warn(std::string_view message) {
  const size_t hash = std::hash<std::string_view>()(message);
  if (const internal::ForkSafeLock lock(given_mutex);
      !Given().insert(hash).second)
    return;
  current_handler.load()(message);
}

WarningHandler SetWarningHandler(WarningHandler handler) {
  return current_handler.exchange(handler != nullptr ? handler : Print);
}

void internal::ForgetWarnings() {
  const ForkSafeLock lock(given_mutex);
  Given().clear();
}

}  // namespace headrace
