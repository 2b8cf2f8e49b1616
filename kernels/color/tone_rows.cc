#include "headrace/kernels/color/tone_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/color/tone_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void ByThreshold(int threshold, uint8_t add, bool inverts,
                             uint8_t keep, const uint8_t* in, int64_t count,
                             uint8_t* out) {
  const hn::ScalableTag<uint8_t> d;
  // No byte is 256, so that threshold treats both sides alike.
  const bool all_below = threshold > 255;
  const auto first_above =
      hn::Set(d, static_cast<uint8_t>(all_below ? 0 : threshold));
  const auto flip = hn::Set(d, inverts && !all_below ? 255 : 0);
  const auto add_below = hn::Set(d, add),
             add_above = hn::Set(d, all_below ? add : 0);
  const auto kept = hn::Set(d, keep);
  ForEachVector(
      d, count, [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        const auto values = load(in + i);
        const auto above = hn::Eq(hn::Max(values, first_above), values);
        const auto flipped = hn::Xor(values, hn::IfThenElseZero(above, flip));
        store(hn::And(hn::SaturatedAdd(
                          flipped, hn::IfThenElse(above, add_above, add_below)),
                      kept),
              out + i);
      });
}

std::array<int, 2> Range(const uint8_t* in, int64_t count) {
  const hn::ScalableTag<uint8_t> d;
  const int64_t lanes = hn::Lanes(d);
  auto least = hn::Set(d, 255), most = hn::Zero(d);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    least = hn::Min(least, hn::LoadU(d, in + i));
    most = hn::Max(most, hn::LoadU(d, in + i));
  }
  least = hn::Min(least, hn::LoadNOr(least, d, in + i, count - i));
  most = hn::Max(most, hn::LoadN(d, in + i, count - i));
  return {hn::ReduceMin(d, least), hn::ReduceMax(d, most)};
}

}  // namespace

internal::ToneLoops FindToneLoops() { return {ByThreshold, Range}; }

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindToneLoops);

internal::ToneLoops internal::GetToneLoops() {
  return HEADRACE_DISPATCH(FindToneLoops)();
}

}  // namespace headrace
#endif
