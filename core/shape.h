// Shapes and strides. Both are 64-bit, and strides count bytes, as in NumPy.

#ifndef HEADRACE_CORE_SHAPE_H_
#define HEADRACE_CORE_SHAPE_H_

#include <cstdint>
#include <string>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "headrace/core/status.h"

namespace headrace {

inline constexpr int kMaxRank = 64;

using Shape = absl::InlinedVector<int64_t, 6>;
using Strides = absl::InlinedVector<int64_t, 6>;
using Dims = absl::Span<const int64_t>;

// The bytes that `shape` takes. Fails on a negative size, on more than kMaxRank
// axes, and if the non-zero sizes overflow 63 bits.
absl::StatusOr<int64_t> CheckedByteSize(Dims shape, int64_t element_size);

// `shape` must have passed CheckedByteSize.
inline int64_t ElementCount(Dims shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

Strides RowMajorStrides(Dims shape, int64_t element_size);

// Axes of size 1 may have any stride, and an empty array is row-major.
bool IsRowMajor(Dims shape, Dims strides, int64_t element_size);

// Returns `axis` as an index in [0, rank). A negative one counts from the end.
absl::StatusOr<int> ResolveAxis(int64_t axis, int rank);

// "[2,4,6]".
std::string FormatShape(Dims shape);

}  // namespace headrace

#endif  // HEADRACE_CORE_SHAPE_H_
