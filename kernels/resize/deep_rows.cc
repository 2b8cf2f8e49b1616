#include "headrace/kernels/resize/deep_rows.h"

#include <cmath>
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

// a * b + c with one rounding, also where the CPU has no such instruction.
template <class V>
HWY_INLINE V Fused(V a, V b, V c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  const hn::DFromV<V> d;
  float lanes[3][hn::MaxLanes(d)];
  hn::StoreU(a, d, lanes[0]);
  hn::StoreU(b, d, lanes[1]);
  hn::StoreU(c, d, lanes[2]);
  for (size_t i = 0; i < hn::Lanes(d); ++i)
    lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  return hn::LoadU(d, lanes[0]);
#endif
}

}  // namespace

HWY_FLATTEN void WeighFloats(const float* in, const float* weights,
                             int64_t rows, int64_t count, float* out) {
  const hn::ScalableTag<float> d;
  const int64_t last_rounded = (rows - 1) / 4 * 4;
  ForEachVector(
      d, count, [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        auto sum = hn::Mul(load(in + i), hn::Set(d, weights[0]));
        for (int64_t row = 1; row < rows; ++row) {
          const auto value = load(in + row * count + i);
          const auto weight = hn::Set(d, weights[row]);
          sum = row <= last_rounded ? hn::Add(sum, hn::Mul(value, weight))
                                    : Fused(value, weight, sum);
        }
        store(sum, out + i);
      });
}

HWY_FLATTEN void BlendFloatCorners(const internal::Corners& corners,
                                   int64_t count, float* out) {
  const hn::ScalableTag<float> d;
  ForEachVector(
      d, count, [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        const auto down = hn::Set(d, corners.lower_share),
                   up = hn::Set(d, 1 - corners.lower_share),
                   right = load(corners.right_shares + i),
                   left = hn::Sub(hn::Set(d, 1), right);
        const auto a = load(corners.upper + i),
                   b = load(corners.upper + count + i),
                   c = load(corners.lower + i),
                   e = load(corners.lower + count + i);
        if (corners.is_by_corner) {
          const auto top =
              Fused(a, hn::Mul(up, left), hn::Mul(b, hn::Mul(up, right)));
          store(Fused(e, hn::Mul(down, right),
                      Fused(c, hn::Mul(down, left), top)),
                out + i);
        } else {
          store(Fused(Fused(a, left, hn::Mul(b, right)), up,
                      hn::Mul(Fused(c, left, hn::Mul(e, right)), down)),
                out + i);
        }
      });
}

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
HWY_EXPORT(WeighFloats);
HWY_EXPORT(BlendFloatCorners);

void internal::WeighFloatRows(const float* in, const float* weights,
                              int64_t rows, int64_t count, float* out) {
  HEADRACE_DISPATCH(WeighFloats)(in, weights, rows, count, out);
}

void internal::BlendCorners(const Corners& corners, int64_t count, float* out) {
  HEADRACE_DISPATCH(BlendFloatCorners)(corners, count, out);
}

void internal::WeighRows(DType dtype, const std::byte* in,
                         const double* weights, int64_t rows, int64_t count,
                         std::byte* out) {
  HEADRACE_DISPATCH(WeighDeepRows)(dtype, in, weights, rows, count, out);
}

}  // namespace headrace
#endif
