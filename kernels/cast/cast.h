// Converts between any two dtypes. The bits are those of NumPy's `astype`
// wherever it defines them, and of ml_dtypes for bfloat16.
//
//   integer to integer   Wraps: 300 is 44 in uint8.
//   float to integer     Truncates towards zero. Where NumPy's result is
//                        undefined, values saturate and NaN becomes 0.
//   to a float           Rounds to nearest, ties to even, and keeps subnormals.
//                        Overflow gives an infinity. NaN stays NaN, though its
//                        payload may change. As in ml_dtypes and PyTorch, a
//                        value becomes a float32 on its way to bfloat16.
//   to bool              Whether it is not zero. NaN is true.
//   from bool            0 or 1.
//   complex to real      The real part; but for bool either part counts.
//   real to complex      The imaginary part is 0.

#ifndef HEADRACE_KERNELS_CAST_CAST_H_
#define HEADRACE_KERNELS_CAST_CAST_H_

#include "headrace/core/dtype.h"
#include "headrace/core/operator.h"
#include "headrace/core/params.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"

namespace headrace {

struct CastParams {
  DType dtype = DType::kFloat32;

  void Declare(ParamList& list) {
    list.Required("dtype", dtype, "The dtype of the result.");
  }
};

// Takes any strides. The result is a new row-major tensor, even if the dtype is
// the input's own.
absl::StatusOr<Tensor> Cast(const Tensor& input, const CastParams& params);
absl::Status CastInto(const Tensor& input, const CastParams& params,
                      const Tensor& out);

Operator CastOperator();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_CAST_CAST_H_
