#include "headrace/kernels/simd/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/memory.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/memory-inl.h"
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

void Stream(const std::byte* from, std::byte* to, int64_t count) {
  StreamLines(from, to, count);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(Stream);

void internal::StreamBytes(const std::byte* from, std::byte* to,
                           int64_t count) {
  HEADRACE_DISPATCH(Stream)(from, to, count);
}

void internal::FinishStreaming() { hwy::FlushStream(); }

}  // namespace headrace
#endif
