#include "headrace/tools/python/bindings/gil.h"

#include <unistd.h>

#include <pthread.h>

#include <atomic>
#include <utility>

#include "headrace/core/interpreter_time.h"

namespace headrace::python {
namespace {

struct Reference {
  PyObject* object;
  Reference* next = nullptr;
};

thread_local bool released = false;

// References that were dropped without the GIL. The list is lock-free, so that
// a fork cannot leave it locked.
std::atomic<Reference*> dropped = nullptr;

void DropNow(Reference* list) {
  while (list != nullptr) {
    Py_DECREF(list->object);
    delete std::exchange(list, list->next);
  }
}

void Drop(Reference* reference) {
  if (!released && PyGILState_GetThisThreadState() != nullptr)
    return DropNow(reference);
  reference->next = dropped;
  while (!dropped.compare_exchange_weak(reference->next, reference)) {
  }
}

// When Python is shutting down, it calls pthread_exit on a thread that wants
// the GIL. Unwinding would touch its objects, so wait for the process to end,
// as Python 3.14 does itself.
template <class Work>
auto ParkIfEnded(const Work& work) {
  try {
    return work();
  } catch (...) {
    while (true) pause();
  }
}

std::atomic<bool> closed = false;
std::atomic<int> holders = 0;  // Those that wait for the GIL too.
[[maybe_unused]] const int forgets_holders =
    pthread_atfork(nullptr, nullptr, [] { holders = 0; });

}  // namespace

GilHold::GilHold() {
  ++holders;
  // One of Python's own threads may go on, as in another handler of the exit.
  if (closed && !released) return;
  state_ = ParkIfEnded(PyGILState_Ensure);
  holds_ = true;
  was_released_ = std::exchange(released, false);
}

GilHold::~GilHold() {
  if (holds_) {
    ParkIfEnded([this] { PyGILState_Release(state_); });
    released = was_released_;
  }
  --holders;
  internal::interpreter_seconds += stopwatch_.Seconds();
}

absl::Status GilHold::status() const {
  return holds_ ? absl::OkStatus() : absl::CancelledError("Python is exiting");
}

void GilHold::Close() {
  closed = true;
  const GilRelease release;
  for (const internal::Stopwatch waited; holders > 0 && waited.Seconds() < 0.5;)
    usleep(1000);
}

bool GilHold::IsClosed() { return closed; }

PyObject* CallOrPark(nb::handle function, const nb::tuple& arguments) {
  return ParkIfEnded(
      [&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
}

GilRelease::GilRelease()
    : was_released_(std::exchange(released, true)),
      state_(PyEval_SaveThread()) {}

GilRelease::~GilRelease() {
  ParkIfEnded([this] { PyEval_RestoreThread(state_); });
  released = was_released_;
  if (dropped.load(std::memory_order_relaxed) != nullptr)
    DropNow(dropped.exchange(nullptr));
}

std::shared_ptr<const void> Retain(nb::handle object) {
  auto* reference = new Reference{object.ptr()};
  object.inc_ref();
  return std::shared_ptr<Reference>(reference, Drop);
}

}  // namespace headrace::python
