#include "headrace/kernels/color/color_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/color/color_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Calls `body(i, load, store)` for each vector of `count` elements. The last
// `load` and `store` touch only what is left.
template <class D, class Body>
HWY_INLINE void ForEachVector(D d, int64_t count, const Body& body) {
  const int64_t lanes = hn::Lanes(d);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    body(
        i, [d](const auto* from) HWY_ATTR { return hn::LoadU(d, from); },
        [d](hn::Vec<D> v, auto* to) HWY_ATTR { hn::StoreU(v, d, to); });
  }
  if (const size_t left = count - i; left > 0) {
    body(
        i, [=](const auto* from) HWY_ATTR { return hn::LoadN(d, from, left); },
        [=](hn::Vec<D> v, auto* to) HWY_ATTR { hn::StoreN(v, d, to, left); });
  }
}

// The same over bytes, which `body` sees as the int32 lanes of `d`. Stores
// saturate.
template <class D, class Body>
HWY_INLINE void ForEachWidened(D d, int64_t count, const Body& body) {
  const hn::Rebind<uint8_t, D> bytes;
  ForEachVector(
      bytes, count,
      [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        body([&](const uint8_t* plane)
                 HWY_ATTR { return hn::PromoteTo(d, load(plane + i)); },
             [&](hn::Vec<D> v, uint8_t* plane)
                 HWY_ATTR { store(hn::DemoteTo(bytes, v), plane + i); });
      });
}

constexpr hn::ScalableTag<int32_t> kInts;
constexpr hn::ScalableTag<float> kFloats;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;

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

// Pillow's HSV mixes float and double, and truncates, so each rounding shows.
// These lanes follow it.
constexpr hn::ScalableTag<double> kWide;
constexpr hn::Rebind<float, hn::ScalableTag<double>> kNarrow;
constexpr hn::Rebind<int32_t, hn::ScalableTag<double>> kLevels;
using Wide = hn::Vec<hn::ScalableTag<double>>;
using Levels = hn::Vec<decltype(kLevels)>;

HWY_INLINE Wide AsFloat(Wide v) {
  return hn::PromoteTo(kWide, hn::DemoteTo(kNarrow, v));
}
HWY_INLINE Levels Truncate(Wide v) { return hn::DemoteInRangeTo(kLevels, v); }
HWY_INLINE Levels ToLevel(Wide share) {
  return Truncate(hn::Mul(share, hn::Set(kWide, 255)));
}

// In float32. A zero below comes only with a zero above.
HWY_INLINE Wide Ratio(Levels above, Levels below) {
  return hn::PromoteTo(
      kWide,
      hn::Div(hn::ConvertTo(kNarrow, above),
              hn::ConvertTo(kNarrow, hn::Max(below, hn::Set(kLevels, 1)))));
}

HWY_INLINE Levels Hue(Levels r, Levels g, Levels b, Levels most, Levels range) {
  const auto is_red = hn::Eq(r, most), is_green = hn::Eq(g, most);
  const auto pick = [&](Levels red, Levels green, Levels blue) HWY_ATTR {
    return hn::IfThenElse(is_red, red, hn::IfThenElse(is_green, green, blue));
  };
  const Wide corner = hn::PromoteTo(
      kWide, pick(hn::Zero(kLevels), hn::Set(kLevels, 2), hn::Set(kLevels, 4)));
  const Wide sixths = AsFloat(
      hn::Sub(hn::Add(corner, Ratio(hn::Sub(most, pick(b, r, g)), range)),
              Ratio(hn::Sub(most, pick(g, b, r)), range)));
  const Wide one = hn::Set(kWide, 1),
             turns = hn::Add(hn::Div(sixths, hn::Set(kWide, 6)), one);
  return ToLevel(
      AsFloat(hn::Sub(turns, hn::IfThenElseZero(hn::Ge(turns, one), one))));
}

HWY_FLATTEN void TurnHue(const uint8_t* rgb, int64_t plane, int shift,
                         uint8_t* out) {
  ForEachWidened(
      kLevels, plane, [=](const auto& load, const auto& store) HWY_ATTR {
        const Levels r = load(rgb), g = load(rgb + plane),
                     b = load(rgb + 2 * plane);
        const Levels most = hn::Max(r, hn::Max(g, b)),
                     range = hn::Sub(most, hn::Min(r, hn::Min(g, b)));
        const Levels hue =
            hn::And(hn::Add(Hue(r, g, b, most, range), hn::Set(kLevels, shift)),
                    hn::Set(kLevels, 255));

        const Wide one = hn::Set(kWide, 1), full = hn::Set(kWide, 255);
        const Wide saturation = AsFloat(
            hn::Div(hn::PromoteTo(kWide, ToLevel(Ratio(range, most))), full));
        const Wide sixths = hn::Div(
            hn::Mul(hn::PromoteTo(kWide, hue), hn::Set(kWide, 6)), full);
        const Levels sector = Truncate(sixths);
        const Wide along =
            AsFloat(hn::Sub(sixths, hn::PromoteTo(kWide, sector)));
        const auto faded = [&](Wide share) HWY_ATTR {
          return Truncate(
              hn::Add(hn::Mul(hn::PromoteTo(kWide, most), hn::Sub(one, share)),
                      hn::Set(kWide, 0.5)));
        };
        const Levels least = faded(saturation);
        const Levels middle =
            hn::IfThenElse(hn::TestBit(sector, hn::Set(kLevels, 1)),
                           faded(AsFloat(hn::Mul(saturation, along))),
                           faded(hn::Mul(saturation, hn::Sub(one, along))));

        // Each channel is the largest in two sectors and the least in two.
        // Sector 6 is sector 0 again.
        const Levels bit = hn::Shl(hn::Set(kLevels, 1), sector);
        const auto in = [&](int sectors) HWY_ATTR {
          return hn::TestBit(hn::Set(kLevels, sectors), bit);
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
  return {Luma,    Sum,        ScaleAboutLevel, ScaleAboutPlane,
          TurnHue, Mix<float>, Mix<double>};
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
