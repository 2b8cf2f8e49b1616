#include "headrace/kernels/color/color_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/color/color_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<int32_t> kInts;
constexpr hn::ScalableTag<float> kFloats;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
using Floats = hn::Vec<hn::ScalableTag<float>>;

HWY_FLATTEN void Luma(const uint8_t* rgb, int64_t plane, int64_t count,
                      uint8_t* out) {
  ForEachWidened(
      kInts, count, [=](const auto& load, const auto& store) HWY_ATTR {
        Ints sum = hn::MulAdd(load(rgb), hn::Set(kInts, 19595),
                              hn::Set(kInts, 1 << 15));
        sum = hn::MulAdd(load(rgb + plane), hn::Set(kInts, 38470), sum);
        store(hn::ShiftRight<16>(
                  hn::MulAdd(load(rgb + 2 * plane), hn::Set(kInts, 7471), sum)),
              out);
      });
}

HWY_FLATTEN int64_t Sum(const uint8_t* in, int64_t count) {
  const hn::ScalableTag<uint64_t> d;
  auto sums = hn::Zero(d);
  ForEachVector(hn::ScalableTag<uint8_t>(), count,
                [&](int64_t i, const auto& load, const auto&) HWY_ATTR {
                  sums = hn::Add(sums, hn::SumsOf8(load(in + i)));
                });
  return static_cast<int64_t>(hn::ReduceSum(d, sums));
}

HWY_INLINE Ints ScaleAbout(Ints base, Ints value, float weight) {
  const auto away = hn::Mul(hn::Set(kFloats, weight),
                            hn::ConvertTo(kFloats, hn::Sub(value, base)));
  return hn::ConvertInRangeTo(kInts,
                              hn::Add(hn::ConvertTo(kFloats, base), away));
}

HWY_FLATTEN void ScaleAboutLevel(uint8_t base, const uint8_t* in, float weight,
                                 int64_t count, uint8_t* out) {
  ForEachWidened(
      kInts, count, [=](const auto& load, const auto& store) HWY_ATTR {
        store(ScaleAbout(hn::Set(kInts, base), load(in), weight), out);
      });
}

HWY_FLATTEN void ScaleAboutPlane(const uint8_t* base, const uint8_t* in,
                                 float weight, int64_t count, uint8_t* out) {
  ForEachWidened(kInts, count,
                 [=](const auto& load, const auto& store) HWY_ATTR {
                   store(ScaleAbout(load(base), load(in), weight), out);
                 });
}

// Pillow's HSV mixes float and double, and truncates, so each rounding can
// change the result. These steps need only float32. They give Pillow's result
// for every colour and turn, as an exhaustive comparison shows; another order
// of operations may not.

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Ints Truncate(Floats v) { return hn::ConvertInRangeTo(kInts, v); }

// `below` is 0 only if `above` is too, and then the ratio is 0.
HWY_INLINE Floats Ratio(Ints above, Ints below) {
  return hn::Div(hn::ConvertTo(kFloats, above),
                 hn::ConvertTo(kFloats, hn::Max(below, hn::Set(kInts, 1))));
}

// floor(255 * share), even where the float product rounds up to an integer.
HWY_INLINE Ints ToLevel(Floats share) {
  const Ints level = Truncate(hn::Mul(share, All(255)));
  const auto too_high = hn::Lt(
      hn::Sub(hn::Mul(share, All(256)), hn::ConvertTo(kFloats, level)), share);
  return hn::Add(level,
                 hn::VecFromMask(kInts, hn::RebindMask(kInts, too_high)));
}

HWY_INLINE Ints Hue(Ints r, Ints g, Ints b, Ints most, Ints range) {
  const auto is_red = hn::Eq(r, most), is_green = hn::Eq(g, most);
  const auto pick = [&](Ints red, Ints green, Ints blue) HWY_ATTR {
    return hn::IfThenElse(is_red, red, hn::IfThenElse(is_green, green, blue));
  };
  // On the hue hexagon, start at the largest channel's corner and move towards
  // the larger of the other two.
  const Ints corner =
      pick(hn::Zero(kInts), hn::Set(kInts, 2), hn::Set(kInts, 4));
  const Ints ahead = pick(g, b, r), behind = pick(b, r, g);
  const Floats way = hn::IfThenElse(
      hn::RebindMask(kFloats, hn::Lt(ahead, behind)), All(-1), All(1));
  const Floats short_by = Ratio(hn::Sub(most, hn::Max(ahead, behind)), range);
  const Floats turns =
      hn::Div(hn::Sub(hn::Add(hn::ConvertTo(kFloats, corner), way),
                      hn::Mul(way, short_by)),
              All(6));
  return ToLevel(
      hn::Add(turns, hn::IfThenElseZero(hn::Lt(turns, All(0)), All(1))));
}

HWY_FLATTEN void TurnHue(const uint8_t* rgb, int64_t plane, int shift,
                         uint8_t* out) {
  // A sixth of the hue circle, in units of half a level.
  constexpr float kSector = 85;
  ForEachWidened(
      kInts, plane, [=](const auto& load, const auto& store) HWY_ATTR {
        const Ints r = load(rgb), g = load(rgb + plane),
                   b = load(rgb + 2 * plane);
        const Ints most = hn::Max(r, hn::Max(g, b)),
                   range = hn::Sub(most, hn::Min(r, hn::Min(g, b)));
        const Ints hue =
            hn::And(hn::Add(Hue(r, g, b, most, range), hn::Set(kInts, shift)),
                    hn::Set(kInts, 255));

        const Floats halves = hn::ConvertTo(kFloats, hn::Add(hue, hue));
        const Ints sector =
            Truncate(hn::Mul(hn::Add(halves, All(0.5)), All(1 / kSector)));
        const Floats along = hn::Sub(
            halves, hn::Mul(hn::ConvertTo(kFloats, sector), All(kSector)));
        const Floats chroma =
            hn::ConvertTo(kFloats, hn::Mul(most, ToLevel(Ratio(range, most))));
        const auto faded = [&](Floats part) HWY_ATTR {
          const Floats loss =
              hn::Mul(hn::Mul(chroma, part), All(1 / (255 * kSector)));
          return hn::Sub(most, Truncate(hn::Add(loss, All(0.5))));
        };
        const auto falls =
            hn::RebindMask(kFloats, hn::TestBit(sector, hn::Set(kInts, 1)));
        const Ints least = faded(All(kSector)),
                   middle = faded(hn::IfThenElse(falls, along,
                                                 hn::Sub(All(kSector), along)));

        // Each channel is the largest in two sectors and the least in two.
        // Sector 6 is sector 0 again.
        const Ints bit = hn::Shl(hn::Set(kInts, 1), sector);
        const auto in = [&](int sectors) HWY_ATTR {
          return hn::TestBit(hn::Set(kInts, sectors), bit);
        };
        const auto channel = [&](int largest, int smallest) HWY_ATTR {
          return hn::IfThenElse(in(largest), most,
                                hn::IfThenElse(in(smallest), least, middle));
        };
        store(channel(0b1100001, 0b0001100), out);
        store(channel(0b0000110, 0b0110000), out + plane);
        store(channel(0b0011000, 0b1000011), out + 2 * plane);
      });
}

HWY_FLATTEN void MultiplyPlane(uint8_t* plane, const uint8_t* alpha,
                               int64_t count) {
  const hn::ScalableTag<int16_t> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  ForEachWidened(d, count, [=](const auto& load, const auto& store) HWY_ATTR {
    // 257 / 65536 is near enough to 1 / 255.
    const auto product =
        hn::MulAdd(hn::BitCast(du, load(plane)), hn::BitCast(du, load(alpha)),
                   hn::Set(du, 128));
    store(hn::BitCast(d, hn::MulHigh(product, hn::Set(du, 257))), plane);
  });
}

// float32 is precise enough: a quotient below 256 is an integer, or at least
// 1/255 away from one.
HWY_INLINE Ints DivideByAlpha(Ints value, Ints alpha) {
  return hn::IfThenElse(
      hn::Eq(alpha, hn::Zero(kInts)), value,
      Truncate(Ratio(hn::Sub(hn::ShiftLeft<8>(value), value), alpha)));
}

HWY_FLATTEN void DividePlane(uint8_t* plane, const uint8_t* alpha,
                             int64_t count) {
  ForEachWidened(kInts, count,
                 [=](const auto& load, const auto& store) HWY_ATTR {
                   store(DivideByAlpha(load(plane), load(alpha)), plane);
                 });
}

HWY_FLATTEN void DividePixels(uint8_t* pixels, int64_t channels,
                              int64_t count) {
  const Ints last = hn::Set(kInts, static_cast<int32_t>(channels - 1));
  const auto is_alpha = hn::Eq(hn::And(hn::Iota(kInts, 0), last), last);
  ForEachWidened(
      kInts, count * channels,
      [&](const auto& load, const auto& store) HWY_ATTR {
        const Ints values = load(pixels);
        const Ints alpha =
            channels == 2 ? hn::DupOdd(values) : hn::Broadcast<3>(values);
        store(DivideByAlpha(values, hn::IfThenZeroElse(is_alpha, alpha)),
              pixels);
      });
}

template <class T>
HWY_FLATTEN void Mix(T* a, T a_weight, const T* b, T b_weight, int64_t count) {
  const hn::ScalableTag<T> d;
  ForEachVector(d, count,
                [=](int64_t i, const auto& load, const auto& store) HWY_ATTR {
                  store(hn::Add(hn::Mul(load(a + i), hn::Set(d, a_weight)),
                                hn::Mul(load(b + i), hn::Set(d, b_weight))),
                        a + i);
                });
}

}  // namespace

internal::ColorLoops FindColorLoops() {
  return {Luma,       Sum,           ScaleAboutLevel, ScaleAboutPlane,
          TurnHue,    MultiplyPlane, DividePlane,     DividePixels,
          Mix<float>, Mix<double>};
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindColorLoops);

internal::ColorLoops internal::GetColorLoops() {
  return HEADRACE_DISPATCH(FindColorLoops)();
}

}  // namespace headrace
#endif
