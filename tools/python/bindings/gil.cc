#include "headrace/tools/python/bindings/gil.h"

#include <unistd.h>

#include <atomic>
#include <utility>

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

}  // namespace

GilRelease::GilRelease()
    : was_released_(std::exchange(released, true)),
      state_(PyEval_SaveThread()) {}

GilRelease::~GilRelease() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // Python is shutting down and has called pthread_exit. Unwinding would
    // touch its objects, so wait for the process to end, as Python 3.14 does
    // itself.
    while (true) pause();
  }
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
