// Prefetches and cache-bypassing (streaming) stores, for loops that would
// otherwise wait for memory.

#ifndef HEADRACE_KERNELS_SIMD_MEMORY_H_
#define HEADRACE_KERNELS_SIMD_MEMORY_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

namespace headrace::internal {

inline constexpr int64_t kCacheLine = 64;

// Prefetches the cache line `distance` bytes after `base`. That address may be
// outside any object.
inline void PrefetchAt(const void* base, int64_t distance) {
  __builtin_prefetch(reinterpret_cast<const void*>(
      reinterpret_cast<uintptr_t>(base) + distance));
}

// Memory that is needed next. Many prefetches at once stall the CPU, so a loop
// that has other work prefetches it one cache line at a time.
class Upcoming {
 public:
  explicit Upcoming(absl::Span<const std::byte> bytes = {})
      : data_(bytes.data()),
        next_(-static_cast<int64_t>(reinterpret_cast<uintptr_t>(data_) %
                                    kCacheLine)),
        end_(std::ssize(bytes)) {}

  void FetchLine() {
    if (next_ >= end_) return;
    PrefetchAt(data_, next_);
    next_ += kCacheLine;
  }

  void FetchRest() {
    while (next_ < end_) FetchLine();
  }

 private:
  const std::byte* data_;
  int64_t next_, end_;
};

// Whether a result this large has left the CPU's cache before anyone reads it.
inline bool IsWorthStreaming(int64_t bytes) { return bytes >= 16 << 20; }

// A copy that bypasses the cache, and so need not read `to` first.
void StreamBytes(const std::byte* from, std::byte* to, int64_t count);

// Must follow any streaming, before another thread reads the result.
void FinishStreaming();

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_SIMD_MEMORY_H_
