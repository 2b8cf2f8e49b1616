// How headrace reports a result that may not be what the caller meant, but that
// it cannot refuse. Python turns these into its own warnings.

#ifndef HEADRACE_CORE_WARNING_H_
#define HEADRACE_CORE_WARNING_H_

#include <string_view>

namespace headrace {

// Passes `message` to the handler, unless this process has already done so. A
// message names its subject, the cause and the cure. Any thread may call it.
void Warn(std::string_view message);

// Called on the thread that warns, which may be one of a loader's. It must not
// throw.
using WarningHandler = void (*)(std::string_view message);

// Returns the previous handler. The first one, which null restores, writes a
// line to standard error.
WarningHandler SetWarningHandler(WarningHandler handler);

namespace internal {

// For tests: lets every message through once more.
void ForgetWarnings();

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_CORE_WARNING_H_
