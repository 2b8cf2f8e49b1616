#include "headrace/kernels/scan/scan.h"

#include <algorithm>
#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scan/scan.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Writes eight at a time, needed or not: a branch on each would be
// mispredicted.
HWY_INLINE uint32_t* WritePositions(uint64_t bits, uint32_t base,
                                    uint32_t* out) {
  uint32_t* const end = out + hwy::PopCount(bits);
  for (; out < end; out += kFindBytesSlack) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kFindBytesSlack; ++i) {
      out[i] =
          base + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | uint64_t{1} << 63);
      bits &= bits - 1;
    }
  }
  return end;
}

size_t FindBytes(std::string_view text, const ByteSet& set, uint32_t base,
                 uint32_t* out) {
  constexpr size_t kChunk = 2048;
  const hn::CappedTag<uint8_t, 64> d;
  const size_t lanes = hn::Lanes(d);
  const auto a = hn::Set(d, set[0]), b = hn::Set(d, set[1]),
             c = hn::Set(d, set[2]), e = hn::Set(d, set[3]),
             f = hn::Set(d, set[4]);
  uint32_t* end = out;
  for (size_t start = 0; start < text.size(); start += kChunk) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data()) + start;
    const size_t count = std::min(kChunk, text.size() - start);
    uint64_t bitmap[kChunk / 64 + 1];
    for (size_t at = 0; at < count; at += lanes) {
      const auto v = HWY_LIKELY(at + lanes <= count)
                         ? hn::LoadU(d, bytes + at)
                         : hn::LoadN(d, bytes + at, count - at);
      const auto hits = hn::Or(hn::Or(hn::Or(hn::Eq(v, a), hn::Eq(v, b)),
                                      hn::Or(hn::Eq(v, c), hn::Eq(v, e))),
                               hn::Eq(v, f));
      hn::StoreMaskBits(d, hits, reinterpret_cast<uint8_t*>(bitmap) + at / 8);
    }
    if (count % 64 != 0) bitmap[count / 64] &= (uint64_t{1} << count % 64) - 1;
    for (size_t at = 0; at < count; at += 64)
      end = WritePositions(bitmap[at / 64], base + start + at, end);
  }
  return end - out;
}

// Sixteen digits, most significant first, as a number.
HWY_INLINE int64_t JoinDigits(hn::Vec128<uint8_t> digits) {
  const hn::Full128<int8_t> d8;
  const hn::Full128<int16_t> d16;
  const hn::Full128<int32_t> d32;
  const auto twos = hn::SatWidenMulPairwiseAdd(
      d16, digits, hn::BitCast(d8, hn::Set(d16, 1 << 8 | 10)));
  const auto fours = hn::WidenMulPairwiseAdd(
      d32, twos, hn::BitCast(d16, hn::Set(d32, 1 << 16 | 100)));
  const auto eights =
      hn::WidenMulPairwiseAdd(d32, hn::OrderedDemote2To(d16, fours, fours),
                              hn::BitCast(d16, hn::Set(d32, 1 << 16 | 10000)));
  const uint64_t both =
      hn::GetLane(hn::BitCast(hn::Full128<uint64_t>(), eights));
  return (both & 0xffffffff) * 100000000 + (both >> 32);
}

// One number fills one vector, aligned at its end. The digits and the power of
// ten are both exact in a double, so their quotient is correctly rounded.
void ParseShortDecimals(std::string_view text, absl::Span<const TextSpan> spans,
                        char point, double* out) {
  // By the lane after the point, where 0 means that there is none.
  static constexpr double kDivisors[] = {1,    1e15, 1e14, 1e13, 1e12, 1e11,
                                         1e10, 1e9,  1e8,  1e7,  1e6,  1e5,
                                         1e4,  1e3,  1e2,  1e1,  1};
  // A load from 16 - n has its first n lanes set.
  static constexpr uint8_t kFirstLanes[32] = {255, 255, 255, 255, 255, 255,
                                              255, 255, 255, 255, 255, 255,
                                              255, 255, 255, 255};
  const hn::Full128<uint8_t> d;
  const auto zero_digit = hn::Set(d, '0'), nine = hn::Set(d, 9),
             point_digit = hn::Set(d, static_cast<uint8_t>(point - '0'));
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());

  for (const auto [begin, end] : spans) {
    double& value = *out++;
    value = std::numeric_limits<double>::quiet_NaN();
    if (HWY_UNLIKELY(end < 16 || begin == end)) continue;
    const uint64_t negative = bytes[begin] == '-';
    const size_t length = end - begin - negative;
    if (HWY_UNLIKELY(length > 16)) continue;

    auto digits =
        hn::AndNot(hn::LoadU(d, kFirstLanes + length),
                   hn::Sub(hn::LoadU(d, bytes + end - 16), zero_digit));
    const size_t after_point =
        std::bit_width(hn::BitsFromMask(d, hn::Eq(digits, point_digit)) << 1 |
                       1) -
        1;
    digits = hn::BitwiseIfThenElse(hn::LoadU(d, kFirstLanes + 16 - after_point),
                                   hn::ShiftLeftBytes<1>(d, digits), digits);
    const int64_t whole = JoinDigits(digits);
    if (HWY_UNLIKELY(!hn::AllTrue(d, hn::Le(digits, nine)) ||
                     length <= (after_point != 0 ? 1 : 0) ||
                     whole > int64_t{1} << 53))
      continue;
    value = std::bit_cast<double>(
        std::bit_cast<uint64_t>(static_cast<double>(whole) /
                                kDivisors[after_point]) |
        negative << 63);
  }
}

}  // namespace
}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindBytes);
HWY_EXPORT(ParseShortDecimals);

size_t FindBytes(std::string_view text, const ByteSet& set, uint32_t base,
                 uint32_t* out) {
  return HEADRACE_DISPATCH(FindBytes)(text, set, base, out);
}

void ParseShortDecimals(std::string_view text, absl::Span<const TextSpan> spans,
                        char point, double* out) {
  HEADRACE_DISPATCH(ParseShortDecimals)(text, spans, point, out);
}

}  // namespace headrace
#endif
