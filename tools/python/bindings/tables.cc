#include <optional>

#include "headrace/datasets/readers/table_statistics.h"
#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/values.h"

namespace headrace::python {

void BindTables(nb::module_& module) {
  nb::class_<TableStatistics>(module, "TableStatistics")
      .def("features",
           [](const TableStatistics& self) {
             nb::list features;
             for (const ColumnStatistics& column : self.features)
               features.append(nb::make_tuple(FromText(column.name),
                                              FromTexts(column.categories)));
             return features;
           })
      .def(
          "apply",
          [](const TableStatistics& self, nb::handle rows, nb::handle dtype) {
            const DType result = ToParam<std::optional<DType>>(dtype, "dtype")
                                     .value_or(DefaultDType());
            return ToNumpy(Unwrap(self.Apply(ToTensor(rows, "rows"), result)));
          },
          nb::arg().none(), nb::arg().none());
  module.def("load_table_statistics", [](nb::handle path) {
    return Unwrap(TableStatistics::Load(ToPath(path)));
  });
}

}  // namespace headrace::python
