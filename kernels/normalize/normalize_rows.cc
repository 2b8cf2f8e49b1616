#include "headrace/kernels/normalize/normalize_rows.h"

#include "headrace/kernels/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/normalize/normalize_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The main loop takes as many elements as a cache line has bytes.
template <class T>
using Tag = hn::CappedTag<T, kCacheLine / 4>;

// Writes `map(x)` for each element. Memory is touched as bytes, so that it may
// be misaligned.
template <class In, class D, class Map>
HWY_INLINE void MapRow(D d, const std::byte* in_bytes, std::byte* out_bytes,
                       size_t count, bool stream, Upcoming& upcoming,
                       const Map& map) {
  using Out = hn::TFromD<D>;
  const hn::Rebind<In, D> d_in;
  const hn::Repartition<uint8_t, D> out_tag;
  const hn::Repartition<uint8_t, decltype(d_in)> in_tag;
  const size_t lanes = hn::Lanes(d);
  const auto* in = reinterpret_cast<const uint8_t*>(in_bytes);
  auto* out = reinterpret_cast<uint8_t*>(out_bytes);

  const auto whole = [&](size_t at) HWY_ATTR {
    return hn::BitCast(
        out_tag,
        map(hn::BitCast(d_in, hn::LoadU(in_tag, in + at * sizeof(In)))));
  };
  const auto part = [&](size_t at, size_t length) HWY_ATTR {
    const auto x = hn::BitCast(
        d_in, hn::LoadN(in_tag, in + at * sizeof(In), length * sizeof(In)));
    hn::StoreN(hn::BitCast(out_tag, map(x)), out_tag, out + at * sizeof(Out),
               length * sizeof(Out));
  };

  size_t at = 0;
  const auto address = reinterpret_cast<uintptr_t>(out);
  if (stream && count >= lanes && address % sizeof(Out) == 0) {
    at = -address / sizeof(Out) % lanes;
    if (at != 0) part(0, at);
    for (; at + lanes <= count; at += lanes)
      hn::Stream(whole(at), out_tag, out + at * sizeof(Out));
  }
  // The CPU's own prefetcher starts anew on each page.
  constexpr int64_t kPage = 4096;
  Upcoming later = upcoming;  // In registers.
  for (; at + kCacheLine <= count; at += kCacheLine) {
    later.FetchLine();
    HWY_UNROLL(8)
    for (size_t line = 0; line < sizeof(Out); ++line)
      PrefetchAt(out + at * sizeof(Out), kPage + line * kCacheLine);
    HWY_UNROLL(4)
    for (size_t step = 0; step < kCacheLine; step += 2 * lanes) {
      const size_t i = at + step;
      const auto first = whole(i);
      const auto second = whole(i + lanes);
      hn::StoreU(first, out_tag, out + i * sizeof(Out));
      hn::StoreU(second, out_tag, out + (i + lanes) * sizeof(Out));
    }
  }
  upcoming = later;
  for (; at + lanes <= count; at += lanes)
    hn::StoreU(whole(at), out_tag, out + at * sizeof(Out));
  if (at < count) part(at, count - at);
}

template <class In, class D, class Widen>
HWY_INLINE void Divide(D d, const Formula<hn::TFromD<D>>& formula,
                       const std::byte* in, std::byte* out, size_t count,
                       bool stream, Upcoming& upcoming, const Widen& widen) {
  const auto multiplier = hn::Set(d, formula.multiplier);
  const auto divisor = hn::Set(d, formula.divisor);
  const auto mean = hn::Set(d, formula.mean);
  const auto deviation = hn::Set(d, formula.std);
  const bool scales = formula.divisor != 1;
  const bool spreads = formula.std != 1;
  MapRow<In>(d, in, out, count, stream, upcoming, [&](auto input) HWY_ATTR {
    auto x = hn::Mul(widen(input), multiplier);
    if (scales) x = hn::Div(x, divisor);
    x = hn::Sub(x, mean);
    return spreads ? hn::Div(x, deviation) : x;
  });
}

void Floats(const Formula<float>& formula, const std::byte* in, std::byte* out,
            int64_t count) {
  Upcoming none;
  Divide<float>(Tag<float>(), formula, in, out, count, false, none,
                [](auto x) HWY_ATTR { return x; });
}

void Doubles(const Formula<double>& formula, const std::byte* in,
             std::byte* out, int64_t count) {
  Upcoming none;
  Divide<double>(Tag<double>(), formula, in, out, count, false, none,
                 [](auto x) HWY_ATTR { return x; });
}

template <class D>
HWY_NOINLINE void BytesWith(const ByteFormula& formula, const std::byte* in,
                            std::byte* out, int64_t count, bool stream,
                            Upcoming& upcoming) {
  const D d;
  const auto widen = [d](auto bytes) HWY_ATTR {
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), bytes));
  };
  if (!HWY_NATIVE_FMA || !formula.verified)
    return Divide<uint8_t>(d, formula.exact, in, out, count, stream, upcoming,
                           widen);

  const auto high = hn::Set(d, formula.scale_high);
  const auto low = hn::Set(d, formula.scale_low);
  const auto mean = hn::Set(d, formula.exact.mean);
  const auto inverse_high = hn::Set(d, formula.inverse_high);
  const auto inverse_low = hn::Set(d, formula.inverse_low);
  MapRow<uint8_t>(
      d, in, out, count, stream, upcoming, [&](auto bytes) HWY_ATTR {
        const auto x = widen(bytes);
        const auto centred =
            hn::Sub(hn::MulAdd(x, high, hn::Mul(x, low)), mean);
        return hn::MulAdd(centred, inverse_high, hn::Mul(centred, inverse_low));
      });
}

void Bytes(const ByteFormula& formula, const std::byte* in, std::byte* out,
           int64_t count, bool stream, Upcoming& upcoming) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // After 512-bit arithmetic these Xeons lower their clock, which costs the
  // rest of a loader's work more than this loop gains.
  if (__builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
      __builtin_cpu_is("cooperlake"))
    return BytesWith<hn::CappedTag<float, 8>>(formula, in, out, count, stream,
                                              upcoming);
#endif
  BytesWith<Tag<float>>(formula, in, out, count, stream, upcoming);
}

}  // namespace
}  // namespace headrace::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::internal {

HWY_EXPORT(Floats);
HWY_EXPORT(Doubles);
HWY_EXPORT(Bytes);

void NormalizeRow(const Formula<float>& formula, const std::byte* in,
                  std::byte* out, int64_t count) {
  HEADRACE_DISPATCH(Floats)(formula, in, out, count);
}

void NormalizeRow(const Formula<double>& formula, const std::byte* in,
                  std::byte* out, int64_t count) {
  HEADRACE_DISPATCH(Doubles)(formula, in, out, count);
}

void NormalizeByteRow(const ByteFormula& formula, const std::byte* in,
                      std::byte* out, int64_t count, bool stream,
                      Upcoming& upcoming) {
  HEADRACE_DISPATCH(Bytes)(formula, in, out, count, stream, upcoming);
}

}  // namespace headrace::internal
#endif
