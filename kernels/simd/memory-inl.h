// The loop of StreamBytes, for a kernel that streams many short rows.

#if defined(HEADRACE_KERNELS_SIMD_MEMORY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HEADRACE_KERNELS_SIMD_MEMORY_INL_H_
#undef HEADRACE_KERNELS_SIMD_MEMORY_INL_H_
#else
#define HEADRACE_KERNELS_SIMD_MEMORY_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "headrace/kernels/simd/memory.h"
#include "headrace/kernels/simd/unaligned-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

// Only whole lines of `to` can bypass the cache.
HWY_INLINE void StreamLines(const std::byte* from, std::byte* to,
                            int64_t count) {
  using internal::kCacheLine;
  const hn::CappedTag<uint8_t, kCacheLine> d;
  const int64_t head =
      std::min<int64_t>(-reinterpret_cast<uintptr_t>(to) % kCacheLine, count);
  const int64_t end = head + (count - head) / kCacheLine * kCacheLine;
  if (head != 0) std::memcpy(to, from, head);
  for (int64_t at = head; at < end; at += hn::Lanes(d))
    hn::Stream(LoadBytes(d, from + at), d, reinterpret_cast<uint8_t*>(to + at));
  if (end != count) std::memcpy(to + end, from + end, count - end);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HEADRACE_KERNELS_SIMD_MEMORY_INL_H_
