#ifndef HEADRACE_KERNELS_TRANSPOSE_COPY_GATHER_H_
#define HEADRACE_KERNELS_TRANSPOSE_COPY_GATHER_H_

#include <cstdint>

#include "headrace/kernels/transpose/copy_rows.h"

namespace headrace::internal {

// The loop for strides that no vector suits. It takes any plane whose items
// have `item` bytes, and is the same on every target.
PlaneLoop GatherLoop(int64_t item);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_TRANSPOSE_COPY_GATHER_H_
