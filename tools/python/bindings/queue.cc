#include <cstdint>
#include <memory>
#include <utility>

#include "headrace/core/stopwatch.h"
#include "headrace/datasets/loader/batch_queue.h"
#include "headrace/tools/python/bindings/batches.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

// `_core.Queue`, which gives PyTorch tensors. Its owner lets one thread use it
// at a time.
class QueueHandle {
 public:
  QueueHandle(const DatasetHandle& source, const nb::dict& keywords)
      : options_(ToParams<LoaderOptions>(keywords, "DataLoader")),
        convert_(*source.dataset, options_, /*to_torch=*/true),
        queue_(std::make_unique<BatchQueue>(Unwrap(WithoutGil(
            [&] { return BatchQueue::Create(source.dataset, options_); })))) {}

  ~QueueHandle() { DropWithoutStalling(std::move(queue_)); }

  // `indices` is a contiguous, aligned array of int64.
  void Submit(nb::handle indices, uint64_t seed, int64_t position,
              nb::handle memory) {
    const BorrowedTensor given = Borrow(indices, "indices");
    const absl::Span<const int64_t> values = given.tensor.values<int64_t>();
    Check(queue_->Submit(
        {{values.begin(), values.end()},
         seed,
         position,
         memory.is_none() ? Tensor() : ToTensor(memory, "memory")}));
  }

  // Whether a batch is ready within `seconds`. Apart from Take(), so that
  // Ctrl-C loses none.
  bool Wait(double seconds) {
    const auto is_ready = [this] {
      const GilRelease release;
      return queue_->WaitFor(kSignalInterval);
    };
    for (const internal::Stopwatch waited; !is_ready();) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (waited.Seconds() > seconds) return false;
    }
    IssueWarnings();
    return true;
  }

  nb::tuple Take() { return convert_(Unwrap(queue_->Take())); }
  nb::dict Stats() const { return FromStats(queue_->stats()); }

 private:
  const LoaderOptions options_;
  BatchConverter convert_;
  std::unique_ptr<BatchQueue> queue_;
};

}  // namespace

void BindQueue(nb::module_& module) {
  nb::class_<QueueHandle>(module, "Queue")
      .def(nb::init<const DatasetHandle&, const nb::dict&>())
      .def("submit", &QueueHandle::Submit, nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none())
      .def("wait", &QueueHandle::Wait)
      .def("take", &QueueHandle::Take)
      .def("stats", &QueueHandle::Stats);
}

}  // namespace headrace::python
