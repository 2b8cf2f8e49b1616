#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_LAST_CALL_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_LAST_CALL_H_

#include <memory>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "headrace/core/operator.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// Caches an operator's parsed arguments from its last call with immutable ones.
// A loop passes the very same objects each time, and parsing them again takes a
// third of a small call's time. It needs the GIL.
class LastCall {
 public:
  // The arguments after the input, and the tuple of names of the keyword
  // arguments, which come last.
  struct Key {
    absl::Span<PyObject* const> values;
    PyObject* keywords;
  };

  // The cached operator, or null unless `key` has the same objects as the call
  // that was kept.
  std::shared_ptr<const BoundOperator> Find(const Key& key) const;

  // False if any of the objects could change. Keep() needs it to be true.
  static bool CanKeep(const Key& key);
  void Keep(const Key& key, std::shared_ptr<const BoundOperator> bound);

 private:
  // References are held, so that no new object can reuse one of these
  // addresses.
  absl::InlinedVector<nb::object, 4> values_;
  nb::object keywords_;
  std::shared_ptr<const BoundOperator> bound_;
};

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_LAST_CALL_H_
