#include "headrace/tools/python/bindings/last_call.h"

#include <algorithm>
#include <utility>

#include "headrace/tools/python/bindings/arrays.h"
#include "headrace/tools/python/bindings/numpy_abi.h"

namespace headrace::python {
namespace {

// The recursion is bounded: `object` has already passed ToValue(), which limits
// nesting.
bool IsConstant(PyObject* object) {
  if (PyTuple_CheckExact(object)) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(object); ++i) {
      if (!IsConstant(PyTuple_GetItem(object, i))) return false;
    }
    return true;
  }
  return PyLong_CheckExact(object) || PyFloat_CheckExact(object) ||
         PyUnicode_CheckExact(object) || PyBool_Check(object) ||
         object == Py_None ||
         (PyType_Check(object)
              ? DTypeOfScalarType(object).has_value()
              : PyObject_TypeCheck(object, numpy::api.descr_type));
}

// A tuple such as (n, -1) is made anew for each call, from the same items.
bool IsSame(PyObject* given, PyObject* kept) {
  if (given == kept) return true;
  if (!PyTuple_CheckExact(given) || !PyTuple_CheckExact(kept) ||
      PyTuple_Size(given) != PyTuple_Size(kept))
    return false;
  for (Py_ssize_t i = 0; i < PyTuple_Size(kept); ++i) {
    if (!IsSame(PyTuple_GetItem(given, i), PyTuple_GetItem(kept, i)))
      return false;
  }
  return true;
}

}  // namespace

bool LastCall::CanKeep(const Key& key) {
  return std::ranges::all_of(key.values, IsConstant);
}

std::shared_ptr<const BoundOperator> LastCall::Find(const Key& key) const {
  const bool same =
      key.keywords == keywords_.ptr() &&
      std::ranges::equal(key.values, values_, IsSame, {}, &nb::object::ptr);
  return same ? bound_ : nullptr;
}

void LastCall::Keep(const Key& key,
                    std::shared_ptr<const BoundOperator> bound) {
  LastCall other;
  for (PyObject* value : key.values) other.values_.push_back(nb::borrow(value));
  other.keywords_ = nb::borrow(key.keywords);
  other.bound_ = std::move(bound);
  // Releasing the old objects can run Python code, so that happens last, when
  // `other` is destroyed.
  std::swap(*this, other);
}

}  // namespace headrace::python
