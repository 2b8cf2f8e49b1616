#include "headrace/kernels/resize/resize_rows.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/resize/resize_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/blocks-inl.h"
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::ColumnSteps;
using internal::kTileColumns;
using internal::Taps;
using internal::WeightPair;

constexpr BlockTag<uint8_t> kU8;
constexpr BlockTag<int16_t> kI16;
constexpr BlockTag<int32_t> kI32;
using Bytes = hn::Vec<BlockTag<uint8_t>>;
using Words = hn::Vec<BlockTag<int16_t>>;
using Sums = hn::Vec<BlockTag<int32_t>>;

constexpr int64_t kLanes = int64_t{16} * kBlocks;
static_assert(kLanes <= internal::kMaxStripRows);

// Two rounds of a perfect shuffle. Four rounds transpose 16 by 16 bytes.
HWY_INLINE void Shuffle(Bytes& a, Bytes& b, Bytes& c, Bytes& d) {
  Interleave(kU8, a, c);
  Interleave(kU8, b, d);
  Interleave(kU8, a, b);
  Interleave(kU8, c, d);
}

// Transposes each block of the 16 vectors `load(i)`, into `store(i, vector)`.
template <class Load, class Store>
HWY_INLINE void TransposeTile(const Load& load, const Store& store) {
  Bytes a0 = load(0), a1 = load(4), a2 = load(8), a3 = load(12);
  Shuffle(a0, a1, a2, a3);
  Bytes b0 = load(1), b1 = load(5), b2 = load(9), b3 = load(13);
  Shuffle(b0, b1, b2, b3);
  Bytes c0 = load(2), c1 = load(6), c2 = load(10), c3 = load(14);
  Shuffle(c0, c1, c2, c3);
  Bytes d0 = load(3), d1 = load(7), d2 = load(11), d3 = load(15);
  Shuffle(d0, d1, d2, d3);
  const auto finish = [&store](int first, Bytes a, Bytes b, Bytes c, Bytes d)
                          HWY_ATTR {
                            Shuffle(a, b, c, d);
                            store(first, a);
                            store(first + 1, b);
                            store(first + 2, c);
                            store(first + 3, d);
                          };
  finish(0, a0, b0, c0, d0);
  finish(4, a1, b1, c1, d1);
  finish(8, a2, b2, c2, d2);
  finish(12, a3, b3, c3, d3);
}

HWY_FLATTEN void WholeTilesToColumns(const uint8_t* const* HWY_RESTRICT rows,
                                     int64_t count,
                                     uint8_t* HWY_RESTRICT columns) {
  for (int64_t next = 0; next < count; next += kTileColumns) {
    const int64_t x = std::min(next, count - kTileColumns);
    TransposeTile(
        [&](int i) HWY_ATTR {
          return LoadBlocks(
              kU8, [&](int b) HWY_ATTR { return rows[i + 16 * b] + x; });
        },
        [&](int i, Bytes v)
            HWY_ATTR { hn::Store(v, kU8, columns + (x + i) * kLanes); });
  }
}

void ToColumns(const uint8_t* const* rows, int64_t count, uint8_t* columns) {
  if (count >= kTileColumns) return WholeTilesToColumns(rows, count, columns);
  for (int64_t y = 0; y < kLanes; ++y) {
    for (int64_t x = 0; x < count; ++x) columns[x * kLanes + y] = rows[y][x];
  }
}

HWY_FLATTEN void ToRows(const uint8_t* HWY_RESTRICT columns, int64_t count,
                        uint8_t* HWY_RESTRICT rows, int64_t row_stride) {
  for (int64_t x = 0; x < count; x += kTileColumns) {
    TransposeTile(
        [&](int i)
            HWY_ATTR { return hn::Load(kU8, columns + (x + i) * kLanes); },
        [&](int i, Bytes v) HWY_ATTR {
          StoreBlocks(v, kU8, [&](int b) HWY_ATTR {
            return rows + (i + 16 * b) * row_stride + x;
          });
        });
  }
}

HWY_INLINE Words BroadcastPair(const int16_t (&pair)[2]) {
  int32_t both;
  std::memcpy(&both, pair, sizeof both);
  return hn::BitCast(kI16, hn::Set(kI32, both));
}

// The weighted sum of vectors that lie `step` bytes apart. kPairs is `pairs`,
// or 0 for any number.
template <int kPairs, bool kIsShort>
HWY_INLINE Bytes Blend(const uint8_t* HWY_RESTRICT in, int64_t step,
                       const WeightPair* HWY_RESTRICT weights, int64_t pairs,
                       int short_bits, internal::Lookahead* ahead) {
  const int bits = kIsShort ? short_bits : internal::kWeightBits;
  const Sums half = hn::Set(kI32, 1 << (bits - 1));
  Sums high0 = kIsShort ? half : hn::Zero(kI32), high1 = high0, high2 = high0,
       high3 = high0;
  Sums low0 = half, low1 = low0, low2 = low0, low3 = low0;
  for (int64_t pair = 0; pair < (kPairs > 0 ? kPairs : pairs);
       ++pair, in += 2 * step) {
    if (kPairs == 0 && ahead != nullptr) {
      __builtin_prefetch(ahead->at, 0, 2);
      ahead->at += ahead->step;
    }
    const Words high = BroadcastPair(weights[pair].high),
                low = BroadcastPair(weights[pair].low);
    const auto add = [&](Bytes bytes, Sums& high_sum, Sums& low_sum) HWY_ATTR {
      const Words words = hn::BitCast(kI16, bytes);
      high_sum = hn::Add(high_sum, hn::WidenMulPairwiseAdd(kI32, words, high));
      if (!kIsShort)
        low_sum = hn::Add(low_sum, hn::WidenMulPairwiseAdd(kI32, words, low));
    };
    Bytes a = hn::LoadU(kU8, in), b = hn::LoadU(kU8, in + step);
    Interleave(kU8, a, b);
    const Bytes zero = hn::Zero(kU8);
    add(hn::InterleaveLower(kU8, a, zero), high0, low0);
    add(hn::InterleaveUpper(kU8, a, zero), high1, low1);
    add(hn::InterleaveLower(kU8, b, zero), high2, low2);
    add(hn::InterleaveUpper(kU8, b, zero), high3, low3);
  }
  const auto round = [&](Sums high, Sums low) HWY_ATTR {
    return kIsShort ? hn::ShiftRightSame(high, bits)
                    : hn::ShiftRight<internal::kWeightBits>(hn::Add(
                          hn::ShiftLeft<WeightPair::kLowBits>(high), low));
  };
  return PackBlocks(kU8,
                    PackBlocks(kI16, round(high0, low0), round(high1, low1)),
                    PackBlocks(kI16, round(high2, low2), round(high3, low3)));
}

template <bool kIsShort, class Loop>
HWY_INLINE void WithWeights(const Taps& taps, const Loop& loop) {
  const auto with = [&]<int kPairs>() HWY_ATTR {
    loop([taps](const uint8_t* in, int64_t step, int64_t i,
                internal::Lookahead* ahead) HWY_ATTR {
      return Blend<kPairs, kIsShort>(
          in, step, taps.weights + (kPairs > 0 ? kPairs : taps.pairs) * i,
          taps.pairs, taps.short_bits, ahead);
    });
  };
  if (taps.pairs == 1) return with.template operator()<1>();
  if (taps.pairs == 2) return with.template operator()<2>();
  with.template operator()<0>();
}

// Calls `loop(blend)`, where `blend(in, step, i, ahead)` gives result i from
// the source at `in`.
template <class Loop>
HWY_INLINE void WithBlend(const Taps& taps, const Loop& loop) {
  if (taps.pairs == 0) {
    loop([](const uint8_t* in, int64_t, int64_t, internal::Lookahead*)
             HWY_ATTR { return hn::LoadU(kU8, in); });
  } else if (taps.short_bits != 0) {
    WithWeights<true>(taps, loop);
  } else {
    WithWeights<false>(taps, loop);
  }
}

HWY_FLATTEN void BlendColumns(const uint8_t* HWY_RESTRICT in,
                              ColumnSteps in_steps, const Taps& taps,
                              int64_t pixels, int64_t channels,
                              uint8_t* HWY_RESTRICT out, ColumnSteps out_steps,
                              internal::Lookahead& upcoming) {
  internal::Lookahead ahead = upcoming;
  const int64_t origin = taps.first[0];
  WithBlend(taps, [&](const auto& blend) HWY_ATTR {
    for (int64_t x = 0; x < pixels; ++x) {
      const uint8_t* from =
          in + (taps.first[x] - origin) * in_steps.pixel * kLanes;
      uint8_t* to = out + x * out_steps.pixel * kLanes;
      for (int64_t c = 0; c < channels; ++c, from += in_steps.channel * kLanes,
                   to += out_steps.channel * kLanes)
        hn::Store(blend(from, in_steps.pixel * kLanes, x, &ahead), kU8, to);
    }
  });
  upcoming = ahead;
}

HWY_FLATTEN void BlendRows(const uint8_t* HWY_RESTRICT in, int64_t row_stride,
                           const Taps& taps, int64_t rows, int64_t count,
                           uint8_t* HWY_RESTRICT out) {
  WithBlend(taps, [&](const auto& blend) HWY_ATTR {
    for (int64_t y = 0; y < rows; ++y, out += count) {
      const uint8_t* from = in + (taps.first[y] - taps.first[0]) * row_stride;
      if (count < kLanes) {
        hn::StoreN(blend(from, row_stride, y, nullptr), kU8, out, count);
        continue;
      }
      for (int64_t next = 0; next < count; next += kLanes) {
        const int64_t x = std::min(next, count - kLanes);
        hn::StoreU(blend(from + x, row_stride, y, nullptr), kU8, out + x);
      }
    }
  });
}

}  // namespace

internal::ResizeLoops FindResizeLoops() {
  return {kLanes, ToColumns, ToRows, BlendColumns, BlendRows};
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {
namespace {
HWY_EXPORT(FindResizeLoops);
}  // namespace

internal::ResizeLoops internal::GetResizeLoops() {
  return HEADRACE_DISPATCH(FindResizeLoops)();
}

}  // namespace headrace
#endif
