// Python's objects as parameters, and back. All need the GIL.

#ifndef HEADRACE_TOOLS_PYTHON_BINDINGS_VALUES_H_
#define HEADRACE_TOOLS_PYTHON_BINDINGS_VALUES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/params.h"
#include "headrace/core/value.h"
#include "headrace/tools/python/bindings/errors.h"
#include "nanobind/nanobind.h"

namespace headrace::python {

namespace nb = nanobind;

// A list, tuple or range becomes a List, a dtype its name, a path a string, an
// enum its value, and an array or a NumPy scalar a Tensor. Errors start with
// `name`.
Value ToValue(nb::handle object, std::string_view name);
nb::object FromValue(const Value& value);

// Bytes that are not UTF-8 are lone surrogates on the Python side, as in
// Python's file names.
std::string ToText(nb::handle text);
nb::str FromText(std::string_view text);
nb::list FromTexts(absl::Span<const std::string> texts);

// The bytes of a str, bytes or os.PathLike.
std::string ToPath(nb::handle path);

Args ToArgs(const nb::dict& keywords);

// Raises `status`, which a call with `args` has failed with: as an
// ArgumentError if a name is unknown, repeated or missing, since Python makes
// those TypeErrors.
[[noreturn]] void RaiseForCall(const absl::Status& status, const Args& args,
                               absl::Span<const ParamDoc> params);

template <class Params>
Params ToParams(const nb::dict& keywords, std::string_view context) {
  const Args args = ToArgs(keywords);
  absl::StatusOr<Params> params = ParseParams<Params>(args);
  if (!params.ok())
    RaiseForCall(WithContext(params.status(), context), args,
                 DescribeParams<Params>());
  return *std::move(params);
}

// One argument, under the rules of a declared parameter of type T.
template <class T>
T ToParam(nb::handle object, std::string_view name) {
  absl::StatusOr<T> field = ParamTraits<T>::FromValue(ToValue(object, name));
  Check(WithContext(field.status(), name));
  return *std::move(field);
}

// How many of `params` may be given by position: those before the first that is
// keyword-only, or that is required and follows an optional one.
size_t CountPositional(absl::Span<const ParamDoc> params);

// A headrace._declarations.Declaration, from which signatures and stubs are
// made.
nb::object Declaration(std::string_view name, std::string_view summary,
                       absl::Span<const ParamDoc> params);

}  // namespace headrace::python

#endif  // HEADRACE_TOOLS_PYTHON_BINDINGS_VALUES_H_
