// What happens to each value on its way into a batch: scale, normalise and
// cast.

#ifndef HEADRACE_KERNELS_FUSED_VALUE_MAP_H_
#define HEADRACE_KERNELS_FUSED_VALUE_MAP_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "headrace/core/dtype.h"

namespace headrace {

// A cast from `in` to `out`. With `computes`, the value goes through
//
//   (x * multiplier / divisor - mean[channel]) / std[channel]
//
// in `work`, float32 or float64. The constants are first rounded to that type,
// and so is the result of each operation.
struct ValueMap {
  DType in = DType::kUInt8;
  DType out = DType::kUInt8;
  bool computes = false;
  DType work = DType::kFloat32;
  double multiplier = 1;
  double divisor = 1;
  // Each is empty, or has one value for all channels, or one for each.
  absl::InlinedVector<double, 6> mean;
  absl::InlinedVector<double, 6> std;

  bool is_identity() const { return !computes && in == out; }
  bool operator==(const ValueMap&) const = default;
};

// Fails unless each list has one value or `channels`, all finite, and no `std`
// is zero in `work`.
absl::Status CheckMeanAndStd(absl::Span<const double> mean,
                             absl::Span<const double> std, int64_t channels,
                             DType work);

namespace internal {
struct ByteFormula;
class Upcoming;
}  // namespace internal

// A ValueMap made ready to run. Immutable, so threads may share one.
class ValueKernel {
 public:
  // A faster form takes microseconds to prepare, so it is skipped if the kernel
  // is to see only a small `expected_count` of values.
  explicit ValueKernel(ValueMap map = {}, int64_t expected_count = INT64_MAX);
  ValueKernel(ValueKernel&&) noexcept;
  ValueKernel& operator=(ValueKernel&&) noexcept;
  ~ValueKernel();

  const ValueMap& map() const { return map_; }

  // Whether Run reads values that are this many bytes apart. It reads adjacent
  // ones, and some kernels read one channel of small interleaved pixels.
  bool Reads(int64_t stride) const;

  // `count` values of one channel, at any alignment. With `stream` it may
  // bypass the CPU's cache, and FinishStreaming() must follow. It may prefetch
  // a part of `upcoming`.
  void Run(int64_t channel, const std::byte* in, int64_t stride, std::byte* out,
           int64_t count, bool stream, internal::Upcoming& upcoming) const;

 private:
  void RunInWorkType(int64_t channel, const std::byte* in, int64_t stride,
                     std::byte* out, int64_t count, bool stream,
                     internal::Upcoming& upcoming) const;

  ValueMap map_;
  std::vector<internal::ByteFormula> byte_formulas_;  // For uint8 to float32.
};

}  // namespace headrace

#endif  // HEADRACE_KERNELS_FUSED_VALUE_MAP_H_
