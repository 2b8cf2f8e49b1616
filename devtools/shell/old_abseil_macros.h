// The newest prebuilt Abseil for aarch64 predates absl/status/status_macros.h,
// so arm.sh puts these two macros there. Delete this once its pin has them.

#ifndef HEADRACE_DEVTOOLS_SHELL_OLD_ABSEIL_MACROS_H_
#define HEADRACE_DEVTOOLS_SHELL_OLD_ABSEIL_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define ABSL_RETURN_IF_ERROR(...)                                       \
  if (::absl::Status macro_status = (__VA_ARGS__); macro_status.ok()) { \
  } else                                                                \
    return macro_status

#define HEADRACE_JOIN_NOW(a, b) a##b
#define HEADRACE_JOIN(a, b) HEADRACE_JOIN_NOW(a, b)
#define HEADRACE_ASSIGN(result, target, ...) \
  auto result = (__VA_ARGS__);               \
  if (!result.ok()) return result.status();  \
  target = *std::move(result)
#define ABSL_ASSIGN_OR_RETURN(target, ...)                           \
  HEADRACE_ASSIGN(HEADRACE_JOIN(macro_result_, __COUNTER__), target, \
                  __VA_ARGS__)

#endif  // HEADRACE_DEVTOOLS_SHELL_OLD_ABSEIL_MACROS_H_
