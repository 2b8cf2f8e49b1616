#include "headrace/kernels/scan/scan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "fast_float/fast_float.h"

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

using Bytes16 = hn::Vec<hn::Full128<uint8_t>>;

// Writes `base` plus the position of each set bit. Writes eight at a time,
// needed or not: a branch on each would be mispredicted.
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
HWY_INLINE int64_t JoinDigits(Bytes16 digits) {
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

// A load from offset 32 - n has its first n lanes set.
constexpr uint8_t kFirstLanes[48] = {
    255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
    255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
    255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
};

HWY_INLINE Bytes16 FirstLanes(ptrdiff_t count) {
  return hn::LoadU(hn::Full128<uint8_t>(), kFirstLanes + 32 - count);
}

// Loads the 16 bytes before `end` and subtracts '0' from each. All but the last
// `length` become 0.
HWY_INLINE Bytes16 DigitsBefore(const uint8_t* end, ptrdiff_t length) {
  const hn::Full128<uint8_t> d;
  return hn::AndNot(FirstLanes(16 - length),
                    hn::Sub(hn::LoadU(d, end - 16), hn::Set(d, '0')));
}

// A bit for each lane that held `mark` before '0' was subtracted.
HWY_INLINE uint64_t MarksIn(Bytes16 digits, char mark) {
  const hn::Full128<uint8_t> d;
  uint8_t bits[8];  // Scalable SVE has no BitsFromMask.
  hn::StoreMaskBits(
      d, hn::Eq(digits, hn::Set(d, static_cast<uint8_t>(mark - '0'))), bits);
  return bits[0] | bits[1] << 8;
}

HWY_INLINE bool AreDigits(Bytes16 digits) {
  const hn::Full128<uint8_t> d;
  return hn::AllTrue(d, hn::Le(digits, hn::Set(d, 9)));
}

constexpr double kNotParsed = std::numeric_limits<double>::quiet_NaN();

// Parses up to 16 bytes, in one vector that ends where they do. The digits and
// the power of ten are both exact in a double, so their quotient is correctly
// rounded.
HWY_INLINE bool ParseShort(const uint8_t* end, ptrdiff_t length, char point,
                           double& value) {
  // Indexed by the lane after the point, or by 0 if there is no point.
  static constexpr double kDivisors[] = {1,    1e15, 1e14, 1e13, 1e12, 1e11,
                                         1e10, 1e9,  1e8,  1e7,  1e6,  1e5,
                                         1e4,  1e3,  1e2,  1e1,  1};
  const hn::Full128<uint8_t> d;
  auto digits = DigitsBefore(end, length);
  const int after_point = std::bit_width(MarksIn(digits, point) << 1 | 1) - 1;
  digits = hn::BitwiseIfThenElse(FirstLanes(after_point),
                                 hn::ShiftLeftBytes<1>(d, digits), digits);
  const int64_t whole = JoinDigits(digits);
  if (HWY_UNLIKELY(!AreDigits(digits) || length <= (after_point != 0 ? 1 : 0) ||
                   whole > int64_t{1} << 53))
    return false;
  value = static_cast<double>(whole) / kDivisors[after_point];
  return true;
}

// Parses the `length` bytes before `end`: an optional sign, and up to three
// digits.
HWY_INLINE bool ParseExponent(const uint8_t* end, ptrdiff_t length,
                              int& exponent) {
  if (length == 0) return false;
  const bool negative = end[-length] == '-';
  length -= negative | (end[-length] == '+');
  if (length < 1 || length > 3) return false;
  const unsigned ones = end[-1] - '0', tens = (end[-2] - '0') * (length > 1),
                 hundreds = (end[-3] - '0') * (length > 2);
  const unsigned size = 100 * hundreds + 10 * tens + ones;
  exponent = static_cast<int>(size) * (1 - 2 * negative);
  return std::max({ones, tens, hundreds}) <= 9 && size <= 250;
}

// Parses up to 32 bytes in two vectors, and an exponent. fast_float rounds the
// product of a 64-bit integer and a power of ten.
HWY_INLINE double ParseLong(const uint8_t* end, ptrdiff_t length, char point) {
  const hn::Full128<uint8_t> d;
  int exponent = 0;
  const auto tail = DigitsBefore(end, std::min<ptrdiff_t>(length, 5));
  if (const uint64_t marks =
          MarksIn(hn::Or(tail, hn::Set(d, 'e' - 'E')), 'e')) {
    const ptrdiff_t after = 16 - std::bit_width(marks);
    if (!ParseExponent(end, after, exponent)) return kNotParsed;
    end -= after + 1;
    length -= after + 1;
  }
  if (HWY_UNLIKELY(length > 32)) return kNotParsed;
  auto high = DigitsBefore(end - 16, std::max<ptrdiff_t>(length - 16, 0)),
       low = DigitsBefore(end, std::min<ptrdiff_t>(length, 16));
  const int after_point = std::bit_width(MarksIn(low, point) << 17 |
                                         MarksIn(high, point) << 1 | 1) -
                          1;
  low =
      hn::BitwiseIfThenElse(FirstLanes(std::max(after_point - 16, 0)),
                            hn::CombineShiftRightBytes<15>(d, low, high), low);
  high = hn::BitwiseIfThenElse(FirstLanes(after_point),
                               hn::ShiftLeftBytes<1>(d, high), high);
  const uint64_t upper = JoinDigits(high);
  if (HWY_UNLIKELY(!AreDigits(hn::Max(high, low)) ||
                   length <= (after_point != 0 ? 1 : 0) || upper >= 1000))
    return kNotParsed;

  if (after_point != 0) exponent -= 32 - after_point;
  double value;
  fast_float::to_float(
      false,
      fast_float::compute_float<fast_float::binary_format<double>>(
          exponent, upper * 10'000'000'000'000'000 + JoinDigits(low)),
      value);
  return value;
}

HWY_INLINE double ParseOne(const uint8_t* bytes, TextSpan span, char point) {
  const auto [begin, end] = span;
  if (HWY_UNLIKELY(end < kDecimalsLead || begin == end || bytes[end - 1] > '9'))
    return kNotParsed;
  const uint64_t negative = bytes[begin] == '-';
  const ptrdiff_t length = end - begin - negative;
  double value;
  if (length > 16 || !ParseShort(bytes + end, length, point, value))
    value = ParseLong(bytes + end, length, point);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | negative << 63);
}

// Most tables' cells have at most eight bytes after their sign. Those are
// parsed side by side, each in a 64-bit lane, in groups of this many.
constexpr size_t kGroup = 64;

using WordTag = hn::CappedTag<int64_t, 8>;
using Words = hn::Vec<WordTag>;
using RealTag = hn::Rebind<double, WordTag>;

// Each lane's eight digits, most significant first, as a number.
HWY_INLINE hn::Vec<RealTag> JoinWordDigits(Words digits) {
  const hn::Repartition<uint8_t, WordTag> u8;
  const hn::Repartition<int8_t, WordTag> i8;
  const hn::Repartition<int16_t, WordTag> i16;
  const hn::Repartition<int32_t, WordTag> i32;
  const hn::Repartition<uint32_t, WordTag> u32;
  const hn::RebindToUnsigned<WordTag> u64;
  const auto twos = hn::SatWidenMulPairwiseAdd(
      i16, hn::BitCast(u8, digits), hn::BitCast(i8, hn::Set(i16, 1 << 8 | 10)));
  const auto fours = hn::WidenMulPairwiseAdd(
      i32, twos, hn::BitCast(i16, hn::Set(i32, 1 << 16 | 100)));
  const auto whole =
      hn::Add(hn::MulEven(hn::BitCast(u32, fours), hn::Set(u32, 10000)),
              hn::ShiftRight<32>(hn::BitCast(u64, fours)));
  // Converts to double: the fraction bits of 2^52 + n are the integer n.
  const auto base = hn::Set(RealTag(), 0x1p52);
  return hn::Sub(hn::Or(hn::BitCast(RealTag(), whole), base), base);
}

HWY_INLINE bool AreMostlyWords(const TextSpan* spans) {
  const hn::CappedTag<uint32_t, 16> d;
  auto longer = hn::Zero(d), earliest = hn::Set(d, kDecimalsLead);
  for (size_t i = 0; i < kGroup; i += hn::Lanes(d)) {
    hn::Vec<decltype(d)> begin, end;
    hn::LoadInterleaved2(d, &spans[i].begin, begin, end);
    // Counts long spans: 2 for ten bytes or more, but 1 for nine, which fit a
    // lane if one is a sign.
    longer = hn::Add(longer, hn::Sub(hn::Clamp(hn::Sub(end, begin),
                                               hn::Set(d, 8), hn::Set(d, 10)),
                                     hn::Set(d, 8)));
    earliest = hn::Min(earliest, end);
  }
  return hn::ReduceSum(d, longer) < kGroup * 3 / 4 &&
         hn::ReduceMin(d, earliest) == kDecimalsLead;
}

// Parses kGroup spans by ParseShort's method. Returns false if it leaves any
// span as NaN.
HWY_INLINE bool ParseWords(const uint8_t* bytes, const TextSpan* spans,
                           char point, double* out) {
  int64_t words[kGroup], firsts[kGroup], sizes[kGroup];
  for (size_t i = 0; i < kGroup; ++i) {
    const auto [begin, end] = spans[i];
    std::memcpy(&words[i], bytes + end - 8, 8);
    firsts[i] = bytes[std::min(begin, end - 1)];
    sizes[i] = end - begin;
  }
  const WordTag d;
  const RealTag real;
  const hn::Repartition<uint8_t, WordTag> u8;
  const Words zero = hn::Zero(d), one = hn::Set(d, 1);
  Words all_valid = hn::Not(zero);
  for (size_t i = 0; i < kGroup; i += hn::Lanes(d)) {
    const Words negative =
        hn::VecFromMask(d, hn::Eq(hn::LoadU(d, firsts + i), hn::Set(d, '-')));
    const Words length = hn::Add(hn::LoadU(d, sizes + i), negative);
    const Words unused_bits =
        hn::And(hn::Neg(hn::ShiftLeft<3>(length)), hn::Set(d, 63));
    Words digits =
        hn::And(hn::BitCast(d, hn::Sub(hn::BitCast(u8, hn::LoadU(d, words + i)),
                                       hn::Set(u8, '0'))),
                hn::Shl(hn::Not(zero), unused_bits));
    const Words points = hn::BitCast(
        d, hn::VecFromMask(
               u8, hn::Eq(hn::BitCast(u8, digits),
                          hn::Set(u8, static_cast<uint8_t>(point - '0')))));
    // `unit` has a digit 1 where the first point is, and zeros elsewhere. Read
    // as a number, it is the power of ten to divide by.
    const Words unit = hn::And(points, hn::Neg(points));
    const Words has_point = hn::VecFromMask(d, hn::Ne(points, zero));
    digits = hn::BitwiseIfThenElse(
        hn::And(has_point, hn::Sub(hn::ShiftLeft<8>(unit), one)),
        hn::ShiftLeft<8>(digits), digits);
    const Words excess = hn::BitCast(
        d, hn::SaturatedSub(hn::BitCast(u8, digits), hn::Set(u8, 9)));
    const auto valid = hn::And(hn::Eq(excess, zero),
                               hn::And(hn::Gt(length, hn::Neg(has_point)),
                                       hn::Lt(length, hn::Set(d, 9))));
    const auto size = hn::Div(JoinWordDigits(digits),
                              hn::Max(JoinWordDigits(unit), hn::Set(real, 1)));
    const auto value =
        hn::Or(size, hn::BitCast(real, hn::ShiftLeft<63>(negative)));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(real, valid), value,
                              hn::Set(real, kNotParsed)),
               real, out + i);
    all_valid = hn::IfThenElseZero(valid, all_valid);
  }
  return hn::AllFalse(d, hn::Eq(all_valid, zero));
}

HWY_INLINE void ParseGroup(const uint8_t* bytes,
                           absl::Span<const TextSpan> group, char point,
                           double* out) {
  if (group.size() < kGroup || !AreMostlyWords(group.data())) {
    for (size_t i = 0; i < group.size(); ++i)
      out[i] = ParseOne(bytes, group[i], point);
  } else if (!ParseWords(bytes, group.data(), point, out)) {
    uint8_t rest[kGroup];
    size_t count = 0;
    for (size_t i = 0; i < kGroup; ++i) {
      const auto [begin, end] = group[i];
      rest[count] = static_cast<uint8_t>(i);
      count += std::isnan(out[i]) & (begin < end) & (bytes[end - 1] <= '9');
    }
    for (const uint8_t i : absl::MakeSpan(rest, count))
      out[i] = ParseOne(bytes, group[i], point);
  }
}

void ParseDecimals(std::string_view text, absl::Span<const TextSpan> spans,
                   char point, double* out) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t first = 0; first < spans.size(); first += kGroup)
    ParseGroup(bytes, spans.subspan(first, kGroup), point, out + first);
}

}  // namespace
}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindBytes);
HWY_EXPORT(ParseDecimals);

size_t FindBytes(std::string_view text, const ByteSet& set, uint32_t base,
                 uint32_t* out) {
  return HEADRACE_DISPATCH(FindBytes)(text, set, base, out);
}

void ParseDecimals(std::string_view text, absl::Span<const TextSpan> spans,
                   char point, double* out) {
  HEADRACE_DISPATCH(ParseDecimals)(text, spans, point, out);
}

}  // namespace headrace
#endif
