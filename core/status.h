// How headrace reports failure. Each code has one meaning:
//
//   kInvalidArgument     a wrong call: a parameter, shape or dtype
//   kOutOfRange          a sample index outside the dataset
//   kNotFound            a missing file
//   kDataLoss            a file whose content is wrong, or past a limit
//   kResourceExhausted   no memory
//   kFailedPrecondition  an object that cannot be used in its present state
//   any other            an I/O failure
//
// A message starts with the operator, step or file, then gives the cause.

#ifndef HEADRACE_CORE_STATUS_H_
#define HEADRACE_CORE_STATUS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace headrace {

template <class... Parts>
absl::Status InvalidArgument(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

template <class... Parts>
absl::Status DataLoss(const Parts&... parts) {
  return absl::DataLossError(absl::StrCat(parts...));
}

// `status` with "context: " before its message. An OK status stays OK.
absl::Status WithContext(const absl::Status& status, std::string_view context);

bool IsUtf8(std::string_view text);

// `text` that is safe on a terminal and in a log: control characters and bytes
// that are not UTF-8 become escapes, and a URL loses its password and its
// query.
std::string Printable(std::string_view text);

// Printable(text) in single quotes, cut short if it is long. For messages.
std::string Quoted(std::string_view text);

namespace internal {

// Causes of an error that callers tell apart. A mark survives WithContext.
// kType and kAxis have exceptions of their own in Python. kField is a step that
// cannot serve one of a dataset's fields, whatever the sample. kStorage is a
// fault of the network, a server or an index, and so is no sample's.
enum class Mistake { kType, kAxis, kField, kStorage };
absl::Status Marked(absl::Status status, Mistake mistake);
bool IsMarked(const absl::Status& status, Mistake mistake);

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_CORE_STATUS_H_
