// The parts of the module `headrace._core`. Each is one file, and one line in
// module.cc; headrace/_core.pyi gives their types.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_BINDINGS_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_BINDINGS_H_

#include <optional>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/transforms/transform.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// `_core.Dataset`, which each class of `headrace.datasets` holds.
struct DatasetHandle {
  DatasetPtr dataset;
};

// From (seed, epoch, index), and from the argument channels_first.
SampleKey ToKey(const nb::tuple& key);
std::optional<AxisOrder> ToLayout(nb::handle channels_first);

// A row-major copy of an array that a user's function gave.
absl::StatusOr<SampleView> CopyToScratch(nb::handle array, Scratch& scratch);

void BindSettings(nb::module_& module);
void BindOperators(nb::module_& module);
void BindDatasets(nb::module_& module);
void BindFields(nb::module_& module);
void BindViews(nb::module_& module);
// Whether the last of 2 or 4 channels is alpha, if `image` has a PIL mode.
std::optional<bool> HasAlpha(nb::handle image);

void BindImages(nb::module_& module);
void BindTransform(nb::module_& module);
void BindLoader(nb::module_& module);
void BindStorage(nb::module_& module);
void BindArrow(nb::module_& module);
void BindQueue(nb::module_& module);
void BindPythonStep(nb::module_& module);
void BindPythonDataset(nb::module_& module);
void BindCli(nb::module_& module);
void BindDownload(nb::module_& module);
void BindTables(nb::module_& module);
void BindAuto(nb::module_& module);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_BINDINGS_H_
