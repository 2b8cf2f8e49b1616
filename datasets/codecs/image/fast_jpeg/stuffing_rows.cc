#include "headrace/datasets/codecs/image/fast_jpeg/stuffing_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datasets/codecs/image/fast_jpeg/stuffing_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

internal::PlainRun FindPlainRun(const uint8_t* in, size_t count) {
  const hn::CappedTag<uint8_t, 64> d;
  size_t at = 0, stuffed = 0;
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    const auto leads = hn::Eq(hn::LoadU(d, in + at), hn::Set(d, 0xff));
    const auto zeros = hn::Eq(hn::LoadU(d, in + at + 1), hn::Zero(d));
    if (!hn::AllFalse(d, hn::AndNot(zeros, leads))) break;
    stuffed += hn::CountTrue(d, leads);
  }
  for (; at < count; ++at) {
    if (in[at] != 0xff) continue;
    if (in[at + 1] != 0) return {at, stuffed};
    ++stuffed;
  }
  return {count > 0 && in[count - 1] == 0xff ? count + 1 : count, stuffed};
}

uint8_t* CopyUnstuffed(const uint8_t* in, size_t count, uint8_t* out) {
  const hn::CappedTag<uint8_t, 64> d;
  const uint8_t* const end = in + count;
  while (end - in > static_cast<ptrdiff_t>(hn::Lanes(d))) {
    const auto bytes = hn::LoadU(d, in);
    hn::StoreU(bytes, d, out);
    const intptr_t lead = hn::FindFirstTrue(d, hn::Eq(bytes, hn::Set(d, 0xff)));
    if (lead < 0) {
      in += hn::Lanes(d);
      out += hn::Lanes(d);
    } else {
      out += lead + (in[lead + 1] == 0 ? 1 : 0);
      in += lead + 2;
    }
  }
  while (in < end) {
    const uint8_t byte = *in++;
    if (byte != 0xff || (in < end && *in++ == 0)) *out++ = byte;
  }
  return out;
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindPlainRun);
HWY_EXPORT(CopyUnstuffed);

internal::PlainRun internal::FindMarker(const uint8_t* in, size_t count) {
  return HEADRACE_DISPATCH(FindPlainRun)(in, count);
}

uint8_t* internal::Unstuff(const uint8_t* in, size_t count, uint8_t* out) {
  return HEADRACE_DISPATCH(CopyUnstuffed)(in, count, out);
}

}  // namespace headrace
#endif
