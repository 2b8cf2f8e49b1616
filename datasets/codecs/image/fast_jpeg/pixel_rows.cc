#include "headrace/datasets/codecs/image/fast_jpeg/pixel_rows.h"

#include <algorithm>
#include <cstring>

#include "headrace/datasets/codecs/image/fast_jpeg/bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "datasets/codecs/image/fast_jpeg/pixel_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/blocks-inl.h"
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::kBlockStride;

constexpr BlockTag<uint8_t> kU8;
constexpr BlockTag<int16_t> kI16;
constexpr BlockTag<int32_t> kI32;
using Bytes = hn::Vec<BlockTag<uint8_t>>;
using Words = hn::Vec<BlockTag<int16_t>>;
using Sums = hn::Vec<BlockTag<int32_t>>;

// a * x + b * y, for each pair of lanes (a, b).
HWY_INLINE Sums Dot(Words pairs, int16_t x, int16_t y) {
  return hn::WidenMulPairwiseAdd(
      kI32, pairs, hn::Dup128VecFromValues(kI16, x, y, x, y, x, y, x, y));
}

// The inverse DCT down each lane of eight vectors. These are libjpeg's 13-bit
// constants, with its butterflies multiplied out, which changes no sum.
// It gives kSize results: 8, or 4 or 2 at a reduced scale.
template <int kSize, int kFullShift>
HWY_INLINE void InverseDct8(Words& v0, Words& v1, Words& v2, Words& v3,
                            Words& v4, Words& v5, Words& v6, Words& v7) {
  constexpr int kShift = kFullShift + (kSize == 8 ? 0 : 4 / kSize);
  Interleave(kI16, v0, v4);
  Interleave(kI16, v2, v6);
  Interleave(kI16, v1, v3);
  Interleave(kI16, v5, v7);
  const Sums half = hn::Set(kI32, 1 << (kShift - 1));
  const Words low04 = v0, high04 = v4, low26 = v2, high26 = v6, low13 = v1,
              high13 = v3, low57 = v5, high57 = v7;
  const auto pack = [](Sums low, Sums high) HWY_ATTR {
    return PackBlocks(kI16, hn::ShiftRight<kShift>(low),
                      hn::ShiftRight<kShift>(high));
  };
  const auto mirror = [&](Sums low, Sums high, int16_t c1, int16_t c3,
                          int16_t c5, int16_t c7, Words& first,
                          Words& last) HWY_ATTR {
    const Sums odd_low = hn::Add(Dot(low13, c1, c3), Dot(low57, c5, c7)),
               odd_high = hn::Add(Dot(high13, c1, c3), Dot(high57, c5, c7));
    first = pack(hn::Add(low, odd_low), hn::Add(high, odd_high));
    last = pack(hn::Sub(low, odd_low), hn::Sub(high, odd_high));
  };

  if constexpr (kSize < 8) {
    const auto mean = [&](Words pairs) HWY_ATTR {
      return hn::Sub(half, Dot(pairs, -65536 / kSize, 0));
    };
    if constexpr (kSize == 2)
      return mirror(mean(low04), mean(high04), 29692, -10426, 6967, -5906, v0,
                    v1);
    const Sums turn_low = Dot(low26, 15137, -6270),
               turn_high = Dot(high26, 15137, -6270);
    mirror(hn::Add(mean(low04), turn_low), hn::Add(mean(high04), turn_high),
           20995, 7373, -4926, -4176, v0, v3);
    return mirror(hn::Sub(mean(low04), turn_low),
                  hn::Sub(mean(high04), turn_high), 8697, -17799, 11893, -1730,
                  v1, v2);
  }

  Sums low = hn::Add(Dot(low04, 8192, 8192), half),
       high = hn::Add(Dot(high04, 8192, 8192), half);
  Sums turn_low = Dot(low26, 10703, 4433), turn_high = Dot(high26, 10703, 4433);
  mirror(hn::Add(low, turn_low), hn::Add(high, turn_high), 11363, 9633, 6437,
         2260, v0, v7);
  mirror(hn::Sub(low, turn_low), hn::Sub(high, turn_high), 2260, -6436, 9633,
         -11363, v3, v4);
  low = hn::Add(Dot(low04, 8192, -8192), half);
  high = hn::Add(Dot(high04, 8192, -8192), half);
  turn_low = Dot(low26, 4433, -10704);
  turn_high = Dot(high26, 4433, -10704);
  mirror(hn::Add(low, turn_low), hn::Add(high, turn_high), 9633, -2259, -11362,
         -6436, v1, v6);
  mirror(hn::Sub(low, turn_low), hn::Sub(high, turn_high), 6437, -11362, 2261,
         9633, v2, v5);
}

// Three rounds of a perfect shuffle.
HWY_INLINE void Transpose8(Words& v0, Words& v1, Words& v2, Words& v3,
                           Words& v4, Words& v5, Words& v6, Words& v7) {
  const auto round = [](Words& a, Words& b, Words& c, Words& d, Words& e,
                        Words& f, Words& g, Words& h) HWY_ATTR {
    Interleave(kI16, a, b);
    Interleave(kI16, c, d);
    Interleave(kI16, e, f);
    Interleave(kI16, g, h);
  };
  round(v0, v4, v1, v5, v2, v6, v3, v7);
  round(v0, v2, v1, v3, v4, v6, v5, v7);
  round(v0, v1, v2, v3, v4, v5, v6, v7);
}

// Each 128-bit part of a vector holds a row of one JPEG block.
template <int kSize>
HWY_FLATTEN bool InverseDct(int16_t* HWY_RESTRICT blocks, int64_t count,
                            const uint16_t* HWY_RESTRICT steps,
                            uint8_t* HWY_RESTRICT out, int64_t row_stride) {
  Words sizes = hn::Zero(kI16);
  const auto watch = [&sizes](auto... rows) HWY_ATTR {
    ((sizes = hn::Or(sizes, hn::Abs(rows))), ...);
  };
  for (int64_t i = 0; i < count; i += kBlocks, blocks += kBlocks * kBlockStride,
               out += int64_t{kBlocks} * kSize) {
    const auto take = [&](int64_t row) HWY_ATTR {
      const Words step = hn::BitCast(
          kI16, hn::LoadDup128(BlockTag<uint16_t>(), steps + row * 8));
      return hn::Mul(LoadBlocks(kI16,
                                [&](int64_t b) HWY_ATTR {
                                  return blocks + b * kBlockStride + row * 8;
                                }),
                     step);
    };
    Words v0 = take(0), v1 = take(1), v2 = take(2), v3 = take(3), v4 = take(4),
          v5 = take(5), v6 = take(6), v7 = take(7);
    for (int at = 0; at < kBlocks * kBlockStride; at += kBlocks * 8)
      hn::StoreU(hn::Zero(kI16), kI16, blocks + at);
    watch(v0, v1, v2, v3, v4, v5, v6, v7);
    InverseDct8<kSize, 11>(v0, v1, v2, v3, v4, v5, v6, v7);
    watch(v0, v1, v2, v3, v4, v5, v6, v7);
    Transpose8(v0, v1, v2, v3, v4, v5, v6, v7);
    InverseDct8<kSize, 18>(v0, v1, v2, v3, v4, v5, v6, v7);
    Transpose8(v0, v1, v2, v3, v4, v5, v6, v7);

    const hn::Half<BlockTag<uint8_t>> row_bytes;
    const auto put = [&](int64_t row, Words upper, Words lower) HWY_ATTR {
      const Bytes both = hn::Xor(
          hn::BitCast(kU8,
                      hn::OrderedDemote2To(BlockTag<int8_t>(), upper, lower)),
          hn::Set(kU8, 128));
      if constexpr (kSize == 8) {
        hn::StoreU(hn::LowerHalf(row_bytes, both), row_bytes,
                   out + row * row_stride);
        hn::StoreU(hn::UpperHalf(row_bytes, both), row_bytes,
                   out + (row + 1) * row_stride);
      } else if (row < kSize) {
        uint8_t parts[2 * kBlocks][8];
        hn::StoreU(both, kU8, reinterpret_cast<uint8_t*>(parts));
        for (int64_t part = 0; part < int64_t{2} * kBlocks; ++part)
          std::memcpy(out + (row + part / kBlocks) * row_stride +
                          part % kBlocks * kSize,
                      parts[part], kSize);
      }
    };
    put(0, v0, v1);
    put(2, v2, v3);
    put(4, v4, v5);
    put(6, v6, v7);
  }
  // Below 2^13 no step of any implementation overflows 16 bits.
  return hn::AllTrue(kI16, hn::Eq(hn::ShiftRight<13>(sizes), hn::Zero(kI16)));
}

// The inverse DCT at 1/8 scale: each block becomes one sample, its mean, which
// its first coefficient gives.
bool TakeMeans(int16_t* blocks, int64_t count, int16_t step, uint8_t* out) {
  bool usual = true;
  for (int64_t i = 0; i < count; ++i) {
    const int mean = (blocks[i * kBlockStride] * step + 4) >> 3;
    usual &= mean >= -512 && mean < 512;
    out[i] = static_cast<uint8_t>(std::clamp(mean + 128, 0, 255));
  }
  std::fill_n(blocks, count * kBlockStride, 0);
  return usual;
}

bool InverseDctOfSize(int size, int16_t* blocks, int64_t count,
                      const uint16_t* steps, uint8_t* out, int64_t row_stride) {
  if (size == 1)
    return TakeMeans(blocks, count, static_cast<int16_t>(steps[0]), out);
  return (size == 8   ? InverseDct<8>
          : size == 4 ? InverseDct<4>
                      : InverseDct<2>)(blocks, count, steps, out, row_stride);
}

HWY_INLINE Words Triangle(Words near, Words far) {
  return hn::Add(hn::Add(near, far), hn::Add(near, near));
}

HWY_FLATTEN void Upsample(const uint8_t* near, const uint8_t* far,
                          int64_t count, uint8_t* HWY_RESTRICT out) {
  const Words even_bias = hn::Set(kI16, far != nullptr ? 8 : 4),
              odd_bias = hn::Set(kI16, far != nullptr ? 7 : 8);
  if (far == nullptr) far = near;
  const hn::Half<BlockTag<uint8_t>> half;
  const auto column = [&](int64_t x) HWY_ATTR {
    return Triangle(hn::PromoteTo(kI16, hn::LoadU(half, near + x)),
                    hn::PromoteTo(kI16, hn::LoadU(half, far + x)));
  };
  for (int64_t x = 0; x < count; x += int64_t{kBlocks} * 8) {
    const Words centre = column(x);
    const Words even =
        hn::ShiftRight<4>(hn::Add(Triangle(centre, column(x - 1)), even_bias));
    const Words odd =
        hn::ShiftRight<4>(hn::Add(Triangle(centre, column(x + 1)), odd_bias));
    hn::StoreU(hn::BitCast(kU8, hn::Or(even, hn::ShiftLeft<8>(odd))), kU8,
               out + 2 * x);
  }
}

// libjpeg's colour factors have 16 fractional bits. Their integer parts are
// added separately, so that the fractions fit a 16-bit lane.
HWY_INLINE void AddChroma(Bytes luma_words, Bytes cb_words, Bytes cr_words,
                          Words& red, Words& green, Words& blue) {
  const Words luma = hn::BitCast(kI16, luma_words), middle = hn::Set(kI16, 128);
  Words cb = hn::Sub(hn::BitCast(kI16, cb_words), middle),
        cr = hn::Sub(hn::BitCast(kI16, cr_words), middle);
  const auto times = [](Words v, int16_t fraction) HWY_ATTR {
    return hn::ShiftRight<1>(hn::Add(
        hn::MulHigh(hn::Add(v, v), hn::Set(kI16, fraction)), hn::Set(kI16, 1)));
  };
  red = hn::Add(hn::Add(luma, cr), times(cr, 91881 - 65536));
  blue = hn::Add(hn::Add(luma, hn::Add(cb, cb)), times(cb, 116130 - 2 * 65536));
  green = hn::Sub(luma, cr);
  Interleave(kI16, cb, cr);
  const auto rest = [](Words pairs) HWY_ATTR {
    return hn::ShiftRight<16>(
        hn::Add(Dot(pairs, -22554, 65536 - 46802), hn::Set(kI32, 1 << 15)));
  };
  green = hn::Add(green, PackBlocks(kI16, rest(cb), rest(cr)));
}

HWY_FLATTEN void ToRgb(const uint8_t* luma, const uint8_t* cb,
                       const uint8_t* cr, int64_t count,
                       uint8_t* HWY_RESTRICT rgb) {
  const Bytes zero = hn::Zero(kU8);
  constexpr int64_t kLanes = int64_t{kBlocks} * 16;
  for (int64_t next = 0; next < count; next += kLanes) {
    const int64_t x = std::clamp<int64_t>(count - kLanes, 0, next);
    const Bytes y = hn::LoadU(kU8, luma + x);
    if (cb == nullptr) {
      hn::StoreInterleaved3(y, y, y, kU8, rgb + 3 * x);
      continue;
    }
    const Bytes u = hn::LoadU(kU8, cb + x), v = hn::LoadU(kU8, cr + x);
    Words r0, g0, b0, r1, g1, b1;
    AddChroma(hn::InterleaveLower(kU8, y, zero),
              hn::InterleaveLower(kU8, u, zero),
              hn::InterleaveLower(kU8, v, zero), r0, g0, b0);
    AddChroma(hn::InterleaveUpper(kU8, y, zero),
              hn::InterleaveUpper(kU8, u, zero),
              hn::InterleaveUpper(kU8, v, zero), r1, g1, b1);
    hn::StoreInterleaved3(PackBlocks(kU8, r0, r1), PackBlocks(kU8, g0, g1),
                          PackBlocks(kU8, b0, b1), kU8, rgb + 3 * x);
  }
}

}  // namespace

internal::PixelLoops FindPixelLoops() {
  return {InverseDctOfSize, Upsample, ToRgb};
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindPixelLoops);

internal::PixelLoops internal::GetPixelLoops() {
  return HEADRACE_DISPATCH(FindPixelLoops)();
}

}  // namespace headrace
#endif
