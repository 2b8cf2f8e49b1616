#include "headrace/tools/python/bindings/warnings.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/core/fork.h"
#include "headrace/core/status.h"
#include "headrace/core/warning.h"
#include "nanobind/nanobind.h"

namespace headrace::python {
namespace {

std::mutex mutex;
std::atomic<bool> any_waiting = false;

std::deque<std::string>& Waiting() {
  return internal::MakeOnce([] { return std::deque<std::string>(); });
}

void Enqueue(std::string_view message) {
  const internal::ForkSafeLock lock(mutex);
  Waiting().push_back(Printable(message));
  any_waiting = true;
}

std::optional<std::string> Dequeue() {
  const internal::ForkSafeLock lock(mutex);
  if (Waiting().empty()) return std::nullopt;
  std::string message = std::move(Waiting().front());
  Waiting().pop_front();
  any_waiting = !Waiting().empty();
  return message;
}

}  // namespace

void StartQueueingWarnings() { SetWarningHandler(Enqueue); }

bool HasWarnings() { return any_waiting; }

void IssueWarnings() {
  while (HasWarnings()) {
    if (const std::optional<std::string> message = Dequeue())
      nanobind::module_::import_("headrace._errors")
          .attr("issue")(message->c_str());
  }
}

}  // namespace headrace::python
