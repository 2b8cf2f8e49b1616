// The parts of the module `headrace._core`. Each is one file, and one line in
// module.cc; headrace/_core.pyi gives their types.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_BINDINGS_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_BINDINGS_H_

#include "headrace/datasets/dataset.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// `_core.Dataset`, which each class of `headrace.datasets` holds.
struct DatasetHandle {
  DatasetPtr dataset;
};

void BindSettings(nb::module_& module);
void BindOperators(nb::module_& module);
void BindDatasets(nb::module_& module);
void BindViews(nb::module_& module);
void BindImages(nb::module_& module);
void BindTransform(nb::module_& module);
void BindLoader(nb::module_& module);
void BindCli(nb::module_& module);
void BindDownload(nb::module_& module);
void BindTables(nb::module_& module);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_BINDINGS_H_
