// Batches and statistics as Python objects. All need the GIL.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_BATCHES_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_BATCHES_H_

#include <optional>

#include "headrace/datasets/batch/batch.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/loader/options.h"
#include "headrace/datasets/loader/stats.h"
#include "headrace/tools/python/bindings/arrays.h"

namespace headrace::python {

class BatchConverter {
 public:
  BatchConverter(const Dataset& dataset, const LoaderOptions& options,
                 bool to_torch);

  // A pair that is stacked gives (data, labels, indices, valid), and any other
  // batch (its fields by name, indices, valid, sizes, original sizes, the names
  // of its images).
  nb::tuple operator()(const Batch& batch) const;

 private:
  nb::object Convert(const Tensor& tensor) const;
  nb::object Convert(const BatchField& field) const;

  bool is_plain_;
  std::optional<TorchConverter> torch_;
};

nb::dict FromStats(const LoaderStats& stats);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_BATCHES_H_
