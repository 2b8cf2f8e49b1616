#include "headrace/tools/python/bindings/callback.h"

#include "headrace/tools/python/bindings/errors.h"
#include "headrace/tools/python/bindings/gil.h"

namespace headrace::python {

Callback::Callback(nb::handle function)
    : function_(function), reference_(Retain(function)) {}

absl::Status Callback::Call(
    absl::FunctionRef<nb::tuple()> arguments,
    absl::FunctionRef<absl::Status(nb::handle)> take) const {
  const GilHold gil;
  ABSL_RETURN_IF_ERROR(gil.status());
  try {
    return take(Own(CallOrPark(function_, arguments())));
  } catch (const nb::python_error& error) {
    return Carrying(error);
  }
}

}  // namespace headrace::python
