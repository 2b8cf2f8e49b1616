// These make batches and statistics into Python objects. All need the GIL.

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

  // Returns the arguments of `_batch.make_batch`: the fields, the rows'
  // attributes and the layout.
  nb::tuple operator()(const Batch& batch);

 private:
  nb::object Convert(const Tensor& tensor) const;
  nb::object Convert(const BatchField& field) const;

  // Python shows a pair of an image and a plain label as (data, labels), and
  // gives it no sizes if it is stacked.
  bool is_pair_, has_sizes_;
  nb::object
      layout_;  // It is the same for every batch, and is made of the first.
  std::optional<TorchConverter> torch_;
};

nb::dict FromStats(const LoaderStats& stats);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_BATCHES_H_
