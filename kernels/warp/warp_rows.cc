#include "headrace/kernels/warp/warp_rows.h"

#include <algorithm>
#include <cstddef>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/warp/warp_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::kWarpBorder;
using internal::WarpSize;

constexpr hn::ScalableTag<double> kDoubles;
constexpr hn::Rebind<int32_t, hn::ScalableTag<double>> kHalfInts;
using Doubles = hn::Vec<hn::ScalableTag<double>>;
using HalfInts = hn::Vec<hn::Rebind<int32_t, hn::ScalableTag<double>>>;

void PickFixed(internal::FixedLine line, WarpSize size, int64_t count,
               int32_t* picks) {
  const hn::ScalableTag<int32_t> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const auto lanes = static_cast<int32_t>(hn::Lanes(d));
  const auto x_step = hn::Set(d, line.x_step), y_step = hn::Set(d, line.y_step);
  const auto x_stride = hn::Mul(x_step, hn::Set(d, lanes)),
             y_stride = hn::Mul(y_step, hn::Set(d, lanes));
  auto x = hn::MulAdd(hn::Iota(d, 0), x_step, hn::Set(d, line.x)),
       y = hn::MulAdd(hn::Iota(d, 0), y_step, hn::Set(d, line.y));
  const auto width = hn::Set(d, size.width), height = hn::Set(d, size.height);
  for (int64_t i = 0; i < count; i += lanes) {
    const auto column = hn::ShiftRight<16>(x), row = hn::ShiftRight<16>(y);
    const auto inside =
        hn::And(hn::Lt(hn::BitCast(du, column), hn::BitCast(du, width)),
                hn::Lt(hn::BitCast(du, row), hn::BitCast(du, height)));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(d, inside),
                              hn::MulAdd(row, width, column),
                              hn::Set(d, size.height * size.width)),
               d, picks + i);
    x = hn::Add(x, x_stride);
    y = hn::Add(y, y_stride);
  }
}

// Sets `x` and `y` to the points that the results from (first, row) on show.
// Returns which are inside the image.
HWY_INLINE auto Locate(const double* m, bool is_perspective, WarpSize size,
                       int64_t first, int64_t row, Doubles& x, Doubles& y) {
  const Doubles across = hn::Add(hn::Iota(kDoubles, 0.5),
                                 hn::Set(kDoubles, static_cast<double>(first)));
  const double down = static_cast<double>(row) + 0.5;
  const auto form = [&](double a, double b, double c) HWY_ATTR {
    return hn::Add(hn::Add(hn::Mul(hn::Set(kDoubles, a), across),
                           hn::Set(kDoubles, b * down)),
                   hn::Set(kDoubles, c));
  };
  x = form(m[0], m[1], m[2]);
  y = form(m[3], m[4], m[5]);
  if (is_perspective) {
    const Doubles depth = form(m[6], m[7], 1);
    x = hn::Div(x, depth);
    y = hn::Div(y, depth);
  }
  const auto within = [](Doubles at, int32_t end) HWY_ATTR {
    return hn::And(hn::Ge(at, hn::Zero(kDoubles)),
                   hn::Lt(at, hn::Set(kDoubles, end)));
  };
  return hn::And(within(x, size.width), within(y, size.height));
}

HWY_INLINE HalfInts Truncate(Doubles v) {
  return hn::DemoteInRangeTo(kHalfInts, v);
}
HWY_INLINE Doubles Widen(HalfInts v) { return hn::PromoteTo(kDoubles, v); }

void PickInPerspective(const double* matrix, WarpSize size, int64_t row,
                       int64_t count, int32_t* picks) {
  for (int64_t i = 0; i < count; i += hn::Lanes(kDoubles)) {
    Doubles x, y;
    const auto inside =
        Locate(matrix, /*is_perspective=*/true, size, i, row, x, y);
    // The pixel after the last is the first of one more row.
    const HalfInts line =
        Truncate(hn::IfThenElse(inside, y, hn::Set(kDoubles, size.height)));
    hn::StoreU(hn::MulAdd(line, hn::Set(kHalfInts, size.width),
                          Truncate(hn::IfThenElseZero(inside, x))),
               kHalfInts, picks + i);
  }
}

// A row is done in chunks, and a chunk in stages. Each stage's loop is short,
// so the CPU overlaps its rounds; one long loop would wait on its chain of
// sums.
constexpr int64_t kChunk = 64;

// Four bytes at any alignment. A gather instruction is slower than this, on a
// Zen 3.
HWY_INLINE int32_t WordAt(const uint8_t* bytes) {
  int32_t word;
  hwy::CopyBytes<4>(bytes, &word);
  return word;
}

template <int kChannels>
HWY_FLATTEN void GatherPixels(const uint8_t* pixels, const int32_t* picks,
                              int64_t count, uint8_t* out,
                              int64_t plane_bytes) {
  const hn::ScalableTag<uint8_t> d;
  constexpr int64_t kMost = 256;
  static_assert(kMost % hn::MaxLanes(d) == 0);
  HWY_ALIGN int32_t words[kMost];
  for (int64_t first = 0; first < count; first += kMost) {
    const int64_t size = std::min(kMost, count - first);
    HWY_UNROLL(8)
    for (int64_t i = 0; i < size; ++i)
      words[i] = WordAt(pixels + int64_t{picks[first + i]} * kChannels);
    ForEachVector(
        d, size, [&](int64_t i, const auto&, const auto& store) HWY_ATTR {
          hn::Vec<decltype(d)> a, b, c, e;
          hn::LoadInterleaved4(d, reinterpret_cast<const uint8_t*>(words + i),
                               a, b, c, e);
          uint8_t* const to = out + first + i;
          store(a, to);
          if (kChannels > 1) store(b, to + plane_bytes);
          if (kChannels > 2) store(c, to + 2 * plane_bytes);
          if (kChannels > 3) store(e, to + 3 * plane_bytes);
        });
  }
}

void Gather(const uint8_t* pixels, int channels, const int32_t* picks,
            int64_t count, uint8_t* out, int64_t plane_bytes) {
  constexpr decltype(&GatherPixels<1>) kLoops[] = {
      GatherPixels<1>, GatherPixels<2>, GatherPixels<3>, GatherPixels<4>};
  kLoops[channels - 1](pixels, picks, count, out, plane_bytes);
}

// The product is rounded before the sum, as in Pillow.
HWY_INLINE Doubles Step(Doubles from, Doubles by, Doubles share) {
  return hn::Add(from, hn::Mul(by, share));
}

// A filter blends its taps, half of which are on each side of a point. It is
// exact on integers, until `widen` makes floats of them.
struct Bilinear {
  static constexpr int kTaps = 2;

  template <class Tap, class Widening>
  static HWY_INLINE Doubles Blend(const Tap& tap, Doubles share,
                                  const Widening& widen) {
    return Step(widen(tap(0)), widen(hn::Sub(tap(1), tap(0))), share);
  }
};

// Pillow's cubic through b and c, in its order.
struct Bicubic {
  static constexpr int kTaps = 4;

  template <class Tap, class Widening>
  static HWY_INLINE Doubles Blend(const Tap& tap, Doubles share,
                                  const Widening& widen) {
    const auto a = tap(0), b = tap(1), c = tap(2), e = tap(3);
    const auto fall = hn::Sub(a, b);
    const auto square = hn::Sub(hn::Add(hn::Add(fall, fall), c), e);
    const auto cube = hn::Add(hn::Sub(hn::Sub(b, a), c), e);
    return Step(widen(b),
                Step(widen(hn::Sub(c, a)),
                     Step(widen(square), widen(cube), share), share),
                share);
  }
};

// Where a chunk of results comes from.
struct Points {
  // Returns whether any is inside the image.
  HWY_INLINE bool Find(const internal::WarpSource& source, int64_t first,
                       int64_t row, int64_t count) {
    const Doubles half = hn::Set(kDoubles, 0.5),
                  stride = hn::Set(
                      kDoubles,
                      static_cast<double>(source.size.width + 2 * kWarpBorder));
    auto any = hn::MaskFalse(kDoubles), off_column = any, off_line = any;
    for (int64_t i = 0; i < count; i += hn::Lanes(kDoubles)) {
      Doubles x, y;
      const auto within = Locate(source.matrix, source.is_perspective,
                                 source.size, first + i, row, x, y);
      any = hn::Or(any, within);
      x = hn::IfThenElseZero(within, hn::Sub(x, half));
      y = hn::IfThenElseZero(within, hn::Sub(y, half));
      const Doubles column = hn::Floor(x), line = hn::Floor(y);
      off_column = hn::Or(off_column, hn::Ne(x, column));
      off_line = hn::Or(off_line, hn::Ne(y, line));
      hn::Store(Truncate(Step(column, line, stride)), kHalfInts, offsets + i);
      hn::Store(hn::Sub(x, column), kDoubles, dx + i);
      hn::Store(hn::Sub(y, line), kDoubles, dy + i);
      hn::Store(hn::VecFromMask(kDoubles, within), kDoubles, inside + i);
    }
    blends_across = !hn::AllFalse(kDoubles, off_column);
    blends_down = !hn::AllFalse(kDoubles, off_line);
    return !hn::AllFalse(kDoubles, any);
  }

  HWY_ALIGN double dx[kChunk], dy[kChunk], inside[kChunk];
  HWY_ALIGN int32_t offsets[kChunk];
  // A shear or a move along one axis leaves the points on the pixels of the
  // other.
  bool blends_across, blends_down;
};

// One channel of a chunk. `origin` is the first tap of the first pixel.
template <class Filter>
HWY_INLINE void BlendChunk(const uint8_t* origin, int64_t stride,
                           const Points& points, uint8_t fill, int64_t count,
                           uint8_t* out) {
  constexpr int kTaps = Filter::kTaps, kOwn = kTaps / 2 - 1;
  const int64_t lanes = hn::Lanes(kDoubles);
  HWY_ALIGN int32_t words[kChunk];
  HWY_ALIGN double rows[kTaps][kChunk];
  const auto each_vector = [&](const auto& body) HWY_ATTR {
    for (int64_t i = 0; i < count; i += lanes) body(i);
  };
  for (int row = 0; row < kTaps; ++row, origin += stride) {
    if (row != kOwn && !points.blends_down) continue;
    HWY_UNROLL(8)
    for (int64_t i = 0; i < count; ++i)
      words[i] = WordAt(origin + points.offsets[i]);
    each_vector([&](int64_t i) HWY_ATTR {
      const HalfInts taps = hn::Load(kHalfInts, words + i);
      const auto tap = [&](int at) HWY_ATTR {
        return hn::And(hn::ShiftRightSame(taps, 8 * at),
                       hn::Set(kHalfInts, 255));
      };
      hn::Store(
          points.blends_across
              ? Filter::Blend(tap, hn::Load(kDoubles, points.dx + i),
                              [](HalfInts v) HWY_ATTR { return Widen(v); })
              : Widen(tap(kOwn)),
          kDoubles, rows[row] + i);
    });
  }
  each_vector([&](int64_t i) HWY_ATTR {
    const auto tap = [&](int at)
                         HWY_ATTR { return hn::Load(kDoubles, rows[at] + i); };
    const Doubles value =
        points.blends_down
            ? Filter::Blend(tap, hn::Load(kDoubles, points.dy + i),
                            [](Doubles v) HWY_ATTR { return v; })
            : tap(kOwn);
    hn::Store(Truncate(hn::IfVecThenElse(hn::Load(kDoubles, points.inside + i),
                                         value, hn::Set(kDoubles, fill))),
              kHalfInts, words + i);
  });
  const hn::CappedTag<int32_t, kChunk> ints;
  const hn::Rebind<uint8_t, decltype(ints)> bytes;
  ForEachVector(
      bytes, count, [&](int64_t i, const auto&, const auto& store) HWY_ATTR {
        store(hn::DemoteTo(bytes, hn::Load(ints, words + i)), out + i);
      });
}

// The same for uint16 or float32. Pillow takes the differences of a row's taps
// in float32.
template <class Filter, class T>
HWY_INLINE void BlendChunk(const T* origin, int64_t stride,
                           const Points& points, T fill, int64_t count,
                           T* out) {
  constexpr int kTaps = Filter::kTaps;
  const hn::Rebind<float, decltype(kDoubles)> floats;
  const hn::Rebind<T, decltype(kDoubles)> values;
  HWY_ALIGN float taps[kTaps][kChunk] = {};
  HWY_ALIGN double rows[kTaps][kChunk];
  for (int row = 0; row < kTaps; ++row, origin += stride) {
    for (int64_t i = 0; i < count; ++i) {
      for (int at = 0; at < kTaps; ++at)
        taps[at][i] = origin[points.offsets[i] + at];
    }
    for (int64_t i = 0; i < count; i += hn::Lanes(kDoubles)) {
      hn::Store(
          Filter::Blend(
              [&](int at) HWY_ATTR { return hn::Load(floats, taps[at] + i); },
              hn::Load(kDoubles, points.dx + i),
              [](auto v) HWY_ATTR { return hn::PromoteTo(kDoubles, v); }),
          kDoubles, rows[row] + i);
    }
  }
  ForEachVector(
      values, count, [&](int64_t i, const auto&, const auto& store) HWY_ATTR {
        const Doubles blend = Filter::Blend(
            [&](int at) HWY_ATTR { return hn::Load(kDoubles, rows[at] + i); },
            hn::Load(kDoubles, points.dy + i),
            [](Doubles v) HWY_ATTR { return v; });
        const auto value = hn::DemoteTo(
            floats, hn::IfVecThenElse(hn::Load(kDoubles, points.inside + i),
                                      blend, hn::Set(kDoubles, fill)));
        if constexpr (std::is_same_v<T, float>) {
          store(value, out + i);
        } else {
          store(hn::DemoteTo(values, hn::NearestInt(value)), out + i);
        }
      });
}

template <class Filter, class T>
HWY_FLATTEN void BlendAs(const internal::WarpSource& source, int64_t height,
                         int64_t width, T* out) {
  const int64_t stride = source.size.width + 2 * kWarpBorder,
                plane_size = stride * (source.size.height + 2 * kWarpBorder);
  const T* const origin = reinterpret_cast<const T*>(source.planes) +
                          (kWarpBorder + 1 - Filter::kTaps / 2) * (stride + 1);
  const T* const fill = reinterpret_cast<const T*>(source.fill);
  Points points;
  for (int64_t row = 0; row < height; ++row) {
    for (int64_t first = 0; first < width; first += kChunk) {
      const int64_t count = std::min(kChunk, width - first);
      const bool shows_any = points.Find(source, first, row, count);
      for (int64_t c = 0; c < source.channels; ++c) {
        T* const to = out + (c * height + row) * width + first;
        if (shows_any) {
          BlendChunk<Filter>(origin + c * plane_size, stride, points, fill[c],
                             count, to);
        } else {
          std::fill_n(to, count, fill[c]);
        }
      }
    }
  }
}

template <class Filter>
void Blend(const internal::WarpSource& source, int64_t height, int64_t width,
           uint8_t* out) {
  if (source.element_size == 1)
    return BlendAs<Filter>(source, height, width, out);
  if (source.element_size == 2)
    return BlendAs<Filter>(source, height, width,
                           reinterpret_cast<uint16_t*>(out));
  BlendAs<Filter>(source, height, width, reinterpret_cast<float*>(out));
}

}  // namespace

internal::WarpLoops FindWarpLoops() {
  return {PickFixed, PickInPerspective, Gather, Blend<Bilinear>,
          Blend<Bicubic>};
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindWarpLoops);

internal::WarpLoops internal::GetWarpLoops() {
  return HEADRACE_DISPATCH(FindWarpLoops)();
}

}  // namespace headrace
#endif
