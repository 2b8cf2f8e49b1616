#include "headrace/datasets/subsets.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {
namespace {

DatasetHandle SubsetOf(const DatasetHandle& source, nb::handle indices) {
  const BorrowedTensor array = Borrow(indices, "indices");
  const absl::Span<const int64_t> values = array.tensor.values<int64_t>();
  return {Unwrap(WithoutGil(
      [&] { return Subset(source.dataset, {values.begin(), values.end()}); }))};
}

DatasetHandle Joined(const nb::list& sources) {
  std::vector<DatasetPtr> datasets;
  for (const nb::handle source : sources)
    datasets.push_back(nb::cast<const DatasetHandle&>(source).dataset);
  return {Unwrap(WithoutGil([&] { return Concatenate(datasets); }))};
}

nb::object FromIndices(const std::vector<int64_t>& indices) {
  return ToNumpy(
      Unwrap(Tensor::FromValues<int64_t>({std::ssize(indices)}, indices)));
}

nb::tuple SplitOf(const DatasetHandle& source, const nb::dict& keywords) {
  const auto options = ToParams<SplitOptions>(keywords, "random_split");
  const SplitIndices split =
      Unwrap(WithoutGil([&] { return RandomSplit(*source.dataset, options); }));
  return nb::make_tuple(FromIndices(split.train),
                        FromIndices(split.validation));
}

}  // namespace

void BindViews(nb::module_& module) {
  module.def("subset", SubsetOf,
             "`indices` must be a contiguous, aligned array of int64.");
  module.def("concatenate", Joined);
  module.def("random_split", SplitOf);
}

}  // namespace headrace::python
