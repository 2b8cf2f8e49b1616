#include "headrace/kernels/fused/value_rows.h"

#include "headrace/kernels/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fused/value_rows.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::internal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The main loop takes as many elements as a cache line has bytes.
template <class T>
using Tag = hn::CappedTag<T, kCacheLine / 4>;

// Memory is touched as bytes, here and in MapRow, so that it may be misaligned.
template <class D>
HWY_INLINE hn::Vec<D> Read(D d, const std::byte* from) {
  return hn::BitCast(d, hn::LoadU(hn::Repartition<uint8_t, D>(),
                                  reinterpret_cast<const uint8_t*>(from)));
}

template <class D>
HWY_INLINE hn::Vec<D> Read(D d, const std::byte* from, size_t count) {
  return hn::BitCast(d, hn::LoadN(hn::Repartition<uint8_t, D>(),
                                  reinterpret_cast<const uint8_t*>(from),
                                  count * sizeof(hn::TFromD<D>)));
}

struct Row {
  std::byte* out;
  size_t count;
  bool stream;
  Upcoming& upcoming;
};

// Writes each element of `row`. `make(at)` returns a full vector of results,
// and may read the input of `overreach` further elements. `make(at, length)`
// returns `length` results, at most a vector, and reads only their input.
template <class D, class Make>
HWY_INLINE void MapRow(D d, const Row& row, size_t overreach,
                       const Make& make) {
  using Out = hn::TFromD<D>;
  const hn::Repartition<uint8_t, D> d8;
  const size_t lanes = hn::Lanes(d), count = row.count;
  const auto to = [out = reinterpret_cast<uint8_t*>(row.out)](size_t at) {
    return out + at * sizeof(Out);
  };
  const auto bytes = [&](size_t at, auto... length) HWY_ATTR {
    return hn::BitCast(d8, make(at, length...));
  };
  const auto part = [&](size_t at, size_t length) HWY_ATTR {
    hn::StoreN(bytes(at, length), d8, to(at), length * sizeof(Out));
  };

  size_t at = 0;
  Upcoming later = row.upcoming;  // A local copy can stay in registers.
  const auto address = reinterpret_cast<uintptr_t>(row.out);
  if (row.stream && count >= lanes && address % sizeof(Out) == 0) {
    at = -address / sizeof(Out) % lanes;
    if (at != 0) part(0, at);
    for (; at + kCacheLine + overreach <= count; at += kCacheLine) {
      later.FetchLine();
      HWY_UNROLL(8)
      for (size_t step = 0; step < kCacheLine; step += lanes)
        hn::Stream(bytes(at + step), d8, to(at + step));
    }
    for (; at + lanes <= count; at += lanes)
      hn::Stream(bytes(at, lanes), d8, to(at));
  }
  // The CPU's own prefetcher starts anew on each page.
  constexpr int64_t kPage = 4096;
  for (; at + kCacheLine + overreach <= count; at += kCacheLine) {
    later.FetchLine();
    HWY_UNROLL(8)
    for (size_t line = 0; line < sizeof(Out); ++line)
      PrefetchAt(to(at), kPage + line * kCacheLine);
    HWY_UNROLL(4)
    for (size_t step = 0; step < kCacheLine; step += 2 * lanes) {
      const auto first = bytes(at + step);
      const auto second = bytes(at + step + lanes);
      hn::StoreU(first, d8, to(at + step));
      hn::StoreU(second, d8, to(at + step + lanes));
    }
  }
  row.upcoming = later;
  for (; at + lanes + overreach <= count; at += lanes)
    hn::StoreU(bytes(at), d8, to(at));
  for (; at < count; at += lanes) part(at, HWY_MIN(lanes, count - at));
}

template <class D, class Load>
HWY_INLINE void Divide(D d, const Formula<hn::TFromD<D>>& formula,
                       const Row& row, size_t overreach, const Load& load) {
  const auto multiplier = hn::Set(d, formula.multiplier);
  const auto divisor = hn::Set(d, formula.divisor);
  const auto mean = hn::Set(d, formula.mean);
  const auto deviation = hn::Set(d, formula.std);
  const bool scales = formula.divisor != 1;
  const bool spreads = formula.std != 1;
  MapRow(d, row, overreach, [&](size_t at, auto... length) HWY_ATTR {
    auto x = hn::Mul(load(at, length...), multiplier);
    if (scales) x = hn::Div(x, divisor);
    x = hn::Sub(x, mean);
    return spreads ? hn::Div(x, deviation) : x;
  });
}

template <class T>
void Reals(const Formula<T>& formula, const std::byte* in, std::byte* out,
           int64_t count) {
  const Tag<T> d;
  Upcoming none;
  Divide(d, formula, {out, static_cast<size_t>(count), false, none},
         /*overreach=*/0, [&](size_t at, auto... length) HWY_ATTR {
           return Read(d, in + at * sizeof(T), length...);
         });
}

void Floats(const Formula<float>& formula, const std::byte* in, std::byte* out,
            int64_t count) {
  Reals(formula, in, out, count);
}

void Doubles(const Formula<double>& formula, const std::byte* in,
             std::byte* out, int64_t count) {
  Reals(formula, in, out, count);
}

// `load` gives the bytes as floats.
template <class D, class Load>
HWY_INLINE void MapBytes(D d, const ByteFormula& formula, const Row& row,
                         size_t overreach, const Load& load) {
  if (!HWY_NATIVE_FMA || !formula.verified)
    return Divide(d, formula.exact, row, overreach, load);

  const auto high = hn::Set(d, formula.scale_high);
  const auto low = hn::Set(d, formula.scale_low);
  const auto mean = hn::Set(d, formula.exact.mean);
  const auto inverse_high = hn::Set(d, formula.inverse_high);
  const auto inverse_low = hn::Set(d, formula.inverse_low);
  MapRow(d, row, overreach, [&](size_t at, auto... length) HWY_ATTR {
    const auto x = load(at, length...);
    const auto centred = hn::Sub(hn::MulAdd(x, high, hn::Mul(x, low)), mean);
    return hn::MulAdd(centred, inverse_high, hn::Mul(centred, inverse_low));
  });
}

template <class D>
HWY_NOINLINE void AdjacentBytes(const ByteFormula& formula, const std::byte* in,
                                const Row& row) {
  const D d;
  MapBytes(
      d, formula, row, /*overreach=*/0,
      [&](size_t at, auto... length) HWY_ATTR {
        const auto bytes = Read(hn::Rebind<uint8_t, D>(), in + at, length...);
        return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), bytes));
      });
}

// One shuffle brings each block the pixels of its four lanes, and another picks
// their bytes and widens them.
template <class D>
HWY_NOINLINE void SpacedBytes(const ByteFormula& formula, const std::byte* in,
                              size_t stride, const Row& row) {
  const D d;
  const hn::RebindToSigned<D> d32;
  const auto lane = hn::Iota(d32, 0);
  const auto step = hn::Set(d32, static_cast<int32_t>(stride));
  const auto in_block = hn::And(lane, hn::Set(d32, 3));
  const auto spread = hn::IndicesFromVec(
      d32, hn::MulAdd(hn::ShiftRight<2>(lane), step, in_block));
  const auto no_high_bytes = hn::Set(d32, static_cast<int32_t>(0x80808000));
  const auto pick = hn::MulAdd(in_block, step, no_high_bytes);
  // A load spans up to two vectors' worth of pixels, and only one byte of the
  // row's last pixel may be read.
  const size_t overreach = hn::Lanes(d) + 1;
  MapBytes(d, formula, row, overreach, [&](size_t at, auto... length) HWY_ATTR {
    const std::byte* from = in + at * stride;
#if HWY_TARGET == HWY_SSE2  // It has no byte shuffle.
    if constexpr (sizeof...(length) == 0) {
      const auto byte = [&](size_t i) {
        return static_cast<int32_t>(from[i * stride]);
      };
      return hn::ConvertTo(
          d, hn::Dup128VecFromValues(d32, byte(0), byte(1), byte(2), byte(3)));
    }
#endif
    const auto bytes = Read(hn::Repartition<uint8_t, D>(), from,
                            ((length - 1) * stride + 1)...);
    const auto pixels = hn::TableLookupLanes(hn::BitCast(d32, bytes), spread);
    return hn::ConvertTo(d, hn::TableLookupBytesOr0(pixels, pick));
  });
}

void Bytes(const ByteFormula& formula, const std::byte* in, int64_t stride,
           std::byte* out, int64_t count, bool stream, Upcoming& upcoming) {
  const Row row = {out, static_cast<size_t>(count), stream, upcoming};
  const auto run = [&]<class D>(D) HWY_ATTR {
    stride == 1 ? AdjacentBytes<D>(formula, in, row)
                : SpacedBytes<D>(formula, in, stride, row);
  };
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // After 512-bit arithmetic these Xeons lower their clock, which costs the
  // rest of a loader's work more than this loop gains.
  if (__builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake") ||
      __builtin_cpu_is("cooperlake"))
    return run(hn::CappedTag<float, 8>());
#endif
  run(Tag<float>());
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
                      int64_t stride, std::byte* out, int64_t count,
                      bool stream, Upcoming& upcoming) {
  HEADRACE_DISPATCH(Bytes)(formula, in, stride, out, count, stream, upcoming);
}

}  // namespace headrace::internal
#endif
