#ifndef HEADRACE_KERNELS_FUSED_VALUE_ROWS_H_
#define HEADRACE_KERNELS_FUSED_VALUE_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/kernels/simd/memory.h"

namespace headrace::internal {

// (x * multiplier / divisor - mean) / std, rounded after each operation.
template <class T>
struct Formula {
  T multiplier, divisor, mean, std;
};

// The same formula for uint8 input, with no division, where the CPU fuses
// multiply and add:
//
//   s = fma(x, scale_high, x * scale_low) - mean
//   y = fma(s, inverse_high, s * inverse_low)
//
// `verified` says that this has given the formula's bits for all 256 values.
struct ByteFormula {
  Formula<float> exact;
  float scale_high, scale_low, inverse_high, inverse_low;
  bool verified;
};

// At any alignment. `in` may be `out`.
void NormalizeRow(const Formula<float>& formula, const std::byte* in,
                  std::byte* out, int64_t count);
void NormalizeRow(const Formula<double>& formula, const std::byte* in,
                  std::byte* out, int64_t count);

inline constexpr int64_t kWidestByteStride = sizeof(float);

// uint8 to float32, from bytes that are 1 to kWidestByteStride apart. `stream`
// makes the stores bypass the CPU's cache. It also prefetches up to `count`
// bytes of `upcoming`.
void NormalizeByteRow(const ByteFormula& formula, const std::byte* in,
                      int64_t stride, std::byte* out, int64_t count,
                      bool stream, Upcoming& upcoming);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_FUSED_VALUE_ROWS_H_
