#include "headrace/tools/python/bindings/work.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <system_error>
#include <thread>

namespace headrace::python {
namespace {

// Python runs signal handlers on no other.
bool IsMainThread() { return syscall(SYS_gettid) == getpid(); }

// A task on a new thread, which is left to itself unless it has ended.
class SideTask {
 public:
  explicit SideTask(absl::AnyInvocable<void()> body) {
    const auto task =
        std::make_shared<std::packaged_task<void()>>(std::move(body));
    done_ = task->get_future();
    try {
      thread_ = std::thread([task] { (*task)(); });
    } catch (const std::system_error&) {
      (*task)();
    }
  }
  SideTask(const SideTask&) = delete;
  SideTask& operator=(const SideTask&) = delete;
  ~SideTask() {
    if (thread_.joinable()) thread_.detach();
  }

  // True once it has ended. Then it throws what the task threw.
  bool WaitFor(std::chrono::milliseconds time) {
    if (done_.wait_for(time) != std::future_status::ready) return false;
    if (thread_.joinable()) thread_.join();
    done_.get();
    return true;
  }

 private:
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace

bool SignalWatch::operator()() const {
  // Getting the GIL can take 5 ms, if another thread is busy.
  constexpr std::chrono::milliseconds kInterval(100);
  const auto now = std::chrono::steady_clock::now();
  if (!next_check_) next_check_ = now + kInterval;
  if (raised_ || now < *next_check_) return raised_ != nullptr;
  next_check_ = now + kInterval;
  if (!IsMainThread()) return false;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0)
    raised_ = std::make_exception_ptr(nb::python_error());
  return raised_ != nullptr;
}

void RunOnOwnThread(absl::AnyInvocable<void()> task) {
  const auto abandoned = std::make_shared<std::atomic<bool>>(false);
  std::optional<SideTask> side;
  {
    const GilRelease release;
    side.emplace([abandoned, task = std::move(task)]() mutable {
      const auto should_stop = [&] { return abandoned->load(); };
      const internal::InterruptScope scope(should_stop);
      task();
    });
  }
  const auto wait = [&] {
    const GilRelease release;
    return side->WaitFor(kSignalInterval);
  };
  while (!wait()) {
    if (PyErr_CheckSignals() == 0) continue;
    *abandoned = true;
    throw nb::python_error();
  }
  IssueWarnings();
}

void DropWithoutStalling(std::shared_ptr<void> object) {
  constexpr std::chrono::milliseconds kLongestWait(400);
  const GilRelease release;
  SideTask([object = std::move(object)]() mutable {
    object.reset();
  }).WaitFor(kLongestWait);
}

}  // namespace headrace::python
