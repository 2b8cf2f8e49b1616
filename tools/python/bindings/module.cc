#include "headrace/datasets/storage/network.h"
#include "headrace/tools/python/bindings/bindings.h"
#include "headrace/tools/python/bindings/numpy_abi.h"
#include "headrace/tools/python/bindings/warnings.h"
#include "nanobind/nanobind.h"

NB_MODULE(_core, module) {
  namespace python = headrace::python;
  // A program may rightly exit with a loader in use.
  nanobind::set_leak_warnings(false);
  python::numpy::Import();
  python::StartQueueingWarnings();
  python::BindSettings(module);
  python::BindOperators(module);
  python::BindDatasets(module);
  python::BindFields(module);
  python::BindViews(module);
  python::BindImages(module);
  python::BindTransform(module);
  python::BindLoader(module);
  headrace::EnableRemoteStorage();
  python::BindStorage(module);
  python::BindArrow(module);
  python::BindQueue(module);
  python::BindPythonStep(module);
  python::BindPythonDataset(module);
  python::BindCli(module);
  python::BindDownload(module);
  python::BindTables(module);
  python::BindAuto(module);
}
