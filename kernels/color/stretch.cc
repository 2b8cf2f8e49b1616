#include "headrace/kernels/color/stretch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/color/stretch.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

HWY_FLATTEN void StretchValues(double low, double high, int64_t count,
                               double* values) {
  const hn::ScalableTag<double> d;
  const auto top = hn::Set(d, high > low ? 1 : 0),
             range = hn::Set(d, high == low ? 1 : high - low);
  ForEachVector(
      d, count, [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        const auto x =
            hn::Div(hn::Sub(load(values + i), hn::Set(d, low)), range);
        store(hn::IfThenZeroElse(hn::Le(x, hn::Zero(d)),
                                 hn::IfThenElse(hn::Gt(x, top), top, x)),
              values + i);
      });
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(StretchValues);

void Stretch(double low, double high, int64_t count, double* values) {
  HEADRACE_DISPATCH(StretchValues)(low, high, count, values);
}

}  // namespace headrace
#endif
