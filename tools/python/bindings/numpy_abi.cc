#include <string_view>

#include "headrace/tools/python/bindings/numpy_abi.h"

namespace headrace::python::numpy {

Api api;

void Import() {
  namespace nb = nanobind;
  const nb::str version(nb::module_::import_("numpy").attr("__version__"));
  const nb::object capsule =
      nb::module_::import_(std::string_view(version.c_str()).starts_with("1.")
                               ? "numpy.core._multiarray_umath"
                               : "numpy._core._multiarray_umath")
          .attr("_ARRAY_API");
  void** const table =
      static_cast<void**>(PyCapsule_GetPointer(capsule.ptr(), nullptr));
  if (table == nullptr) throw nb::python_error();
  const auto load = [table]<class T>(T& entry, int index) {
    entry = reinterpret_cast<T>(table[index]);
  };

  unsigned (*abi_version)() = nullptr;
  load(abi_version, 0);
  if (abi_version() >> 24 > 2)
    throw nb::import_error("this build of headrace needs NumPy 1.26 or 2.x");
  load(api.array_type, 2);
  load(api.descr_type, 3);
  load(api.scalar_type, 10);
  load(api.descr_from_type, 45);
  load(api.from_any, 69);
  load(api.scalar_if_rank_0, 76);
  load(api.new_from_descr, 94);
  load(api.set_base, 282);
}

}  // namespace headrace::python::numpy
