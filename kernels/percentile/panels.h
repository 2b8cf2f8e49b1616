// What the selection algorithms share: scratch memory, and dividing the slices
// among threads. A panel is a group of neighbouring slices that are processed
// together.

#ifndef HEADRACE_KERNELS_PERCENTILE_PANELS_H_
#define HEADRACE_KERNELS_PERCENTILE_PANELS_H_

#include <algorithm>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "headrace/core/buffer_pool.h"
#include "headrace/core/status.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

// About how many elements make it worth waking a thread.
inline constexpr int64_t kElementsPerTask = int64_t{1} << 17;

constexpr int64_t RoundUp(int64_t value, int64_t step) {
  return (value + step - 1) / step * step;
}

// Uninitialised memory that only grows.
template <class T>
class Scratch {
 public:
  // Growing loses the contents.
  absl::Status Reserve(int64_t count) {
    if (count <= capacity_) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(const int64_t bytes,
                          CheckedByteSize({count}, sizeof(T)));
    ABSL_ASSIGN_OR_RETURN(buffer_, AllocateBuffer(bytes));
    capacity_ = count;
    return absl::OkStatus();
  }

  T* data() const { return reinterpret_cast<T*>(buffer_.get()); }

 private:
  Buffer buffer_;
  int64_t capacity_ = 0;
};

// Calls `body` in parallel on ranges of slices. Each range but the last is a
// whole number of panels of `width` slices. `splits_slices` says that `body`
// can itself use all threads on one panel; a few long panels then stay on this
// thread.
absl::Status ShareSlices(const Slices& slices, int64_t width,
                         bool splits_slices,
                         absl::FunctionRef<absl::Status(Range)> body);

// Calls `visit` on consecutive parts of `range` of at most `width` items.
template <class Visitor>
void ForEachPart(Range range, int64_t width, Visitor&& visit) {
  for (int64_t done = 0; done < range.count; done += width)
    visit(Range{range.first + done, std::min(width, range.count - done)});
}

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_PANELS_H_
