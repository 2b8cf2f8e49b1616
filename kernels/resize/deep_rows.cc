#include "headrace/kernels/resize/deep_rows.h"

#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/resize/deep_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE void Weigh(const T* in, const double* weights, int64_t rows,
                      int64_t count, T* out) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<int32_t, decltype(d)> ints;
  const hn::Rebind<T, decltype(d)> values;
  ForEachVector(
      values, count,
      [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        auto sum = hn::Zero(d);
        for (int64_t row = 0; row < rows; ++row) {
          const auto add = [&](auto narrow) HWY_ATTR {
            sum = hn::Add(sum, hn::Mul(hn::PromoteTo(d, narrow),
                                       hn::Set(d, weights[row])));
          };
          if constexpr (std::is_same_v<T, float>) {
            add(load(in + row * count + i));
          } else {
            add(hn::PromoteTo(ints, load(in + row * count + i)));
          }
        }
        if constexpr (std::is_same_v<T, float>) {
          store(hn::DemoteTo(values, sum), out + i);
        } else {
          store(hn::DemoteTo(values, hn::DemoteInRangeTo(
                                         ints, hn::Add(sum, hn::Set(d, 0.5)))),
                out + i);
        }
      });
}

}  // namespace

HWY_FLATTEN void WeighDeepRows(DType dtype, const std::byte* in,
                               const double* weights, int64_t rows,
                               int64_t count, std::byte* out) {
  if (dtype == DType::kFloat32)
    return Weigh(reinterpret_cast<const float*>(in), weights, rows, count,
                 reinterpret_cast<float*>(out));
  Weigh(reinterpret_cast<const uint16_t*>(in), weights, rows, count,
        reinterpret_cast<uint16_t*>(out));
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(WeighDeepRows);

void internal::WeighRows(DType dtype, const std::byte* in,
                         const double* weights, int64_t rows, int64_t count,
                         std::byte* out) {
  HEADRACE_DISPATCH(WeighDeepRows)(dtype, in, weights, rows, count, out);
}

}  // namespace headrace
#endif
