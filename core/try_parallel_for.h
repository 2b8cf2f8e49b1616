#ifndef HEADRACE_CORE_TRY_PARALLEL_FOR_H_
#define HEADRACE_CORE_TRY_PARALLEL_FOR_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"

namespace headrace {

// A ParallelFor that returns the error of the earliest range that has one.
absl::Status TryParallelFor(
    int64_t count, int64_t grain,
    absl::FunctionRef<absl::Status(int64_t, int64_t)> body);

}  // namespace headrace

#endif  // HEADRACE_CORE_TRY_PARALLEL_FOR_H_
