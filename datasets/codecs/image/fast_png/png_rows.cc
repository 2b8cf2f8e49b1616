#include "headrace/datasets/codecs/image/fast_png/png_rows.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datasets/codecs/image/fast_png/png_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::PngFilter;

// Each pixel depends on the one before, so a vector holds one pixel. Its other
// lanes hold nothing of use, and the next pixel's store covers them.
constexpr hn::FixedTag<uint8_t, 8> kPixel;
constexpr hn::FixedTag<int16_t, 8> kWide;

HWY_INLINE void UndoPaeth(int pixel_bytes, const uint8_t* in,
                          const uint8_t* above, int64_t count, uint8_t* out) {
  const hn::FixedTag<uint8_t, 16> bytes;
  auto left = hn::Zero(kWide), corner = left;
  for (int64_t x = 0; x < count; x += pixel_bytes) {
    const auto up = hn::PromoteTo(kWide, hn::LoadU(kPixel, above + x)),
               change = hn::PromoteTo(kWide, hn::LoadU(kPixel, in + x));
    // Which of the three is nearest to left + up - corner follows from where
    // the corner lies between the other two.
    const auto place =
        hn::Sub(hn::Sub(hn::Add(corner, hn::Add(corner, corner)), up), left);
    const auto low = hn::Min(left, up), high = hn::Max(left, up);
    const auto guess =
        hn::IfThenElse(hn::Gt(place, low),
                       hn::IfThenElse(hn::Gt(high, place), corner, low), high);
    left = hn::BitCast(
        kWide, hn::Add(hn::BitCast(bytes, guess), hn::BitCast(bytes, change)));
    corner = up;
    hn::StoreU(hn::DemoteTo(kPixel, left), kPixel, out + x);
  }
}

HWY_FLATTEN void Unfilter(PngFilter filter, int pixel_bytes, const uint8_t* in,
                          const uint8_t* above, int64_t count, uint8_t* out) {
  auto left = hn::Zero(kPixel);
  switch (filter) {
    case PngFilter::kNone:
      std::memmove(out, in, count);
      return;
    case PngFilter::kSub:
      for (int64_t x = 0; x < count; x += pixel_bytes) {
        left = hn::Add(left, hn::LoadU(kPixel, in + x));
        hn::StoreU(left, kPixel, out + x);
      }
      return;
    case PngFilter::kUp:
      return ForEachVector(
          hn::ScalableTag<uint8_t>(), count,
          [&](int64_t x, const auto& load, const auto& store) HWY_ATTR {
            store(hn::Add(load(in + x), load(above + x)), out + x);
          });
    case PngFilter::kAverage:
      // The mean of the complements, rounded up, is the complement of the mean,
      // rounded down.
      for (int64_t x = 0; x < count; x += pixel_bytes) {
        const auto mean = hn::Not(hn::AverageRound(
            hn::Not(left), hn::Not(hn::LoadU(kPixel, above + x))));
        left = hn::Add(mean, hn::LoadU(kPixel, in + x));
        hn::StoreU(left, kPixel, out + x);
      }
      return;
    case PngFilter::kPaeth:
      return UndoPaeth(pixel_bytes, in, above, count, out);
  }
}

HWY_FLATTEN void PngToRgb(int channels, const uint8_t* in, int64_t count,
                          uint8_t* rgb) {
  const hn::CappedTag<uint8_t, 32> d;
  for (int64_t x = 0; x < count; x += hn::Lanes(d)) {
    auto red = hn::LoadU(d, in + x * channels), green = red, blue = red,
         alpha = red;
    if (channels == 4) {
      hn::LoadInterleaved4(d, in + 4 * x, red, green, blue, alpha);
    } else if (channels == 2) {
      hn::LoadInterleaved2(d, in + 2 * x, red, alpha);
      green = blue = red;
    }
    hn::StoreInterleaved3(red, green, blue, d, rgb + 3 * x);
  }
}

}  // namespace

internal::PngLoops FindPngLoops() { return {Unfilter, PngToRgb}; }

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindPngLoops);

internal::PngLoops internal::GetPngLoops() {
  return HEADRACE_DISPATCH(FindPngLoops)();
}

}  // namespace headrace
#endif
