// The arithmetic of linear ramps and odd reflection, done one rounded operation
// at a time in NumPy's order.

#ifndef HEADRACE_KERNELS_PAD_ARITHMETIC_H_
#define HEADRACE_KERNELS_PAD_ARITHMETIC_H_

#include <complex>

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"

namespace headrace::internal {

// Rounds to float16, float32 or float64. A double has so many more bits that
// one operation in double, rounded like this, gives the same result as in the
// narrower type.
inline double RoundTo(DType precision, double value) {
  if (precision == DType::kFloat64) return value;
  return precision == DType::kFloat32 ? static_cast<float>(value)
                                      : Float16::From(value).ToFloat();
}

// NumPy treats the divisor as complex, so it multiplies by a reciprocal, and an
// infinite part makes the other NaN.
inline std::complex<double> DivideComplex(std::complex<double> z,
                                          double divisor, DType precision) {
  const double scale = RoundTo(precision, 1 / divisor);
  return {RoundTo(precision, (z.real() + z.imag() * 0) * scale),
          RoundTo(precision, (z.imag() - z.real() * 0) * scale)};
}

// A linear ramp of `width` steps along `axis`, from `end` towards `edge`.
// `edge` has size 1 on that axis. The result is contiguous, and of the edge's
// dtype.
absl::StatusOr<Tensor> Ramp(const Tensor& edge, int axis, int64_t width,
                            std::complex<double> end, DType precision);

// Replaces each element of `values` with 2 * edge - value. The shapes are
// equal.
absl::Status MirrorValues(const Tensor& edge, const Tensor& values);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_ARITHMETIC_H_
