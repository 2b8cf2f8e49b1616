// The few entries of NumPy's C ABI that the bindings use. They are the same in
// NumPy 1 and 2, so declaring them here lets one build serve both, with no
// NumPy at build time. The buffer protocol would double the cost of a small
// call, and cannot carry bfloat16.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_NUMPY_ABI_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_NUMPY_ABI_H_

#include <cstdint>

#include "nanobind/nanobind.h"

namespace headrace::python::numpy {

// The leading fields of PyArray_Descr.
struct Descr {
  PyObject head;
  PyTypeObject* scalar_type;
  char kind;
  char code;
  char byte_order;
  char unused;
  int type_number;
};

// The leading fields of PyArrayObject.
struct Array {
  PyObject head;
  char* data;
  int rank;
  int64_t* shape;
  int64_t* strides;
  PyObject* base;
  Descr* descr;
  int flags;
};

inline constexpr int kWritable = 0x400;

// Each function takes over the references to the descriptor, base or array that
// it is given, as NumPy's manual says.
struct Api {
  PyTypeObject* array_type;
  PyTypeObject* descr_type;
  PyTypeObject* scalar_type;
  PyObject* (*descr_from_type)(int type_number);
  PyObject* (*from_any)(PyObject* object, PyObject* descr, int min_rank,
                        int max_rank, int flags, PyObject* context);
  PyObject* (*scalar_if_rank_0)(PyObject* array);
  PyObject* (*new_from_descr)(PyTypeObject* type, PyObject* descr, int rank,
                              const int64_t* shape, const int64_t* strides,
                              const void* data, int flags, PyObject* prototype);
  int (*set_base)(PyObject* array, PyObject* base);
};

// Filled by Import().
extern Api api;

// Raises ImportError for an ABI that is not known to have this layout.
void Import();

}  // namespace headrace::python::numpy

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_NUMPY_ABI_H_
