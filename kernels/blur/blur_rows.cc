#include "headrace/kernels/blur/blur_rows.h"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/blur/blur_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void Smooth(const uint8_t* in, int64_t row_stride, int64_t count,
                        uint8_t* out) {
  const hn::ScalableTag<int16_t> d;
  ForEachWidened(d, count, [=](const auto& load, const auto& store) HWY_ATTR {
    auto sum = hn::Add(hn::ShiftLeft<2>(load(in)), hn::Set(d, 6));
    for (const uint8_t* row : {in - row_stride, in, in + row_stride})
      sum = hn::Add(hn::Add(sum, load(row - 1)),
                    hn::Add(load(row), load(row + 1)));
    // 5042 / 65536 is near enough to 1 / 13.
    store(hn::MulHigh(sum, hn::Set(d, 5042)), out);
  });
}

// Four vectors at once, since each sum waits on itself.
template <class T>
void Weigh(const float* const* rows, const float* weights, int64_t reach,
           int64_t count, T* out) {
  const hn::CappedTag<float, 16> d;
  const int64_t lanes = hn::Lanes(d);
  const auto put = [&](hn::Vec<decltype(d)> sum, int64_t at) HWY_ATTR {
    const size_t left = std::max<int64_t>(count - at, 0);
    const hn::Rebind<T, decltype(d)> dt;
    const auto store = [&](auto values) HWY_ATTR {
      if (HWY_LIKELY(at + lanes <= count))
        return hn::StoreU(values, dt, out + at);
      if (left > 0) hn::StoreN(values, dt, out + at, left);
    };
    if constexpr (std::is_same_v<T, float>) {
      store(sum);
    } else {
      store(hn::DemoteTo(dt, hn::NearestInt(sum)));
    }
  };
  for (int64_t x = 0; x < count; x += 4 * lanes) {
    auto a = hn::Zero(d), b = a, c = a, e = a;
    for (int64_t i = reach; i >= 0; --i) {
      // The centre is added to itself, which is exact, and so takes half its
      // weight.
      const auto weight = hn::Set(d, i == 0 ? weights[0] / 2 : weights[i]);
      const float *before = rows[-i] + x, *after = rows[i] + x;
      const auto term = [&](int64_t at) HWY_ATTR {
        return hn::Mul(weight, hn::Add(hn::LoadU(d, before + at),
                                       hn::LoadU(d, after + at)));
      };
      a = hn::Add(a, term(0));
      b = hn::Add(b, term(lanes));
      c = hn::Add(c, term(2 * lanes));
      e = hn::Add(e, term(3 * lanes));
    }
    put(a, x);
    put(b, x + lanes);
    put(c, x + 2 * lanes);
    put(e, x + 3 * lanes);
  }
}

HWY_FLATTEN void BoxColumns(const uint8_t* in, int64_t height, int64_t width,
                            const internal::BoxFilter& box, uint8_t* out) {
  const hn::ScalableTag<int32_t> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const int64_t radius = box.radius;
  const auto weight = hn::Set(du, box.weight),
             end_weight = hn::Set(du, box.end_weight);
  ForEachWidened(d, width, [&](const auto& load, const auto& store) HWY_ATTR {
    const auto row = [&](int64_t y) HWY_ATTR {
      return hn::BitCast(
          du, load(in + std::clamp<int64_t>(y, 0, height - 1) * width));
    };
    // The sum for the row above the first.
    auto sum = hn::Zero(du);
    for (int64_t y = -radius - 1; y < radius; ++y) sum = hn::Add(sum, row(y));
    auto entering = row(radius);
    for (int64_t y = 0; y < height; ++y) {
      const auto leaving = row(y - radius - 1);
      sum = hn::Add(sum, hn::Sub(entering, leaving));
      entering = row(y + radius + 1);
      const auto mean =
          hn::MulAdd(sum, weight,
                     hn::MulAdd(hn::Add(leaving, entering), end_weight,
                                hn::Set(du, 1 << 23)));
      store(hn::BitCast(d, hn::ShiftRight<24>(mean)), out + y * width);
    }
  });
}

}  // namespace

internal::BlurLoops FindBlurLoops() {
  return {Smooth, Weigh<float>, Weigh<uint8_t>, BoxColumns};
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindBlurLoops);

internal::BlurLoops internal::GetBlurLoops() {
  return HEADRACE_DISPATCH(FindBlurLoops)();
}

}  // namespace headrace
#endif
