#include "headrace/datasets/readers/arrow/arrow.h"

#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"
#include "headrace/tools/python/bindings/work.h"

namespace headrace::python {

void BindArrow(nb::module_& module) {
  module.def(
      "arrow_dataset",
      [](nb::handle capsule, const nb::dict& keywords) -> DatasetHandle {
        const auto options = ToParams<ArrowOptions>(keywords, "Arrow");
        auto* const stream = static_cast<ArrowArrayStream*>(
            PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
        if (stream == nullptr) throw nb::python_error();
        return {Unwrap(WithoutGil([&] { return OpenArrow(stream, options); }))};
      });
  module.def("describe_arrow", [] {
    return Declaration("Arrow", "", DescribeParams<ArrowOptions>());
  });
}

}  // namespace headrace::python
