// Used at the end of each `_rows.cc`: after HWY_EXPORT(Rows), a plain function
// calls HEADRACE_DISPATCH(Rows)(arguments).

#ifndef HEADRACE_KERNELS_SIMD_DISPATCH_H_
#define HEADRACE_KERNELS_SIMD_DISPATCH_H_

#include "headrace/kernels/simd/target.h"

// Ignores InitSimd's error: the caller has already reported a bad
// HEADRACE_SIMD, and here the setting only has to be applied.
#define HEADRACE_DISPATCH(function) \
  (static_cast<void>(::headrace::InitSimd()), HWY_DYNAMIC_DISPATCH(function))

#endif  // HEADRACE_KERNELS_SIMD_DISPATCH_H_
