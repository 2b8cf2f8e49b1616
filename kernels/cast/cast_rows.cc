#include "headrace/kernels/cast/cast_rows.h"

#include <array>
#include <complex>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cast/cast_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/unaligned-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::CastLoop;
using internal::kCastGroup;

// Each rule converts one vector to the lanes of `d`.

// For the dtype pairs that Highway already converts as cast.h requires.
struct Plain {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    using From = hn::TFromV<V>;
    using To = hn::TFromD<D>;
    if constexpr (std::is_same_v<To, From>) {
      return v;
    } else if constexpr (sizeof(To) > sizeof(From)) {
      return hn::PromoteTo(d, v);
    } else if constexpr (sizeof(To) == sizeof(From)) {
      return hn::ConvertTo(d, v);
    } else {
      return hn::DemoteTo(d, v);
    }
  }
};

template <class Middle>
struct Through {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    return Plain::Apply(d, Plain::Apply(hn::Rebind<Middle, D>(), v));
  }
};

// Highway saturates, but its result for NaN depends on the CPU.
struct FloatToInteger {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    return Plain::Apply(d, hn::IfThenZeroElse(hn::IsNaN(v), v));
  }
};

// Before AVX-512, x86 has no instruction for this. A number that fits in a
// double's fraction converts in a third of the steps that any number needs.
struct WideIntegerToFloat {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    if constexpr (HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3) {
      const hn::Rebind<double, D> df;
      const hn::Rebind<uint64_t, D> du;
      const auto bias =
          hn::Set(df, std::is_signed_v<hn::TFromV<V>> ? 0x1.8p52 : 0x1p52);
      const auto sum = hn::Add(hn::BitCast(du, v), hn::BitCast(du, bias));
      if (hn::AllTrue(du, hn::Eq(hn::ShiftRight<52>(sum),
                                 hn::ShiftRight<52>(hn::BitCast(du, bias)))))
        return hn::DemoteTo(d, hn::Sub(hn::BitCast(df, sum), bias));
    }
    return hn::DemoteTo(d, v);
  }
};

// Without an instruction for float16, Highway loses infinities and NaN.
constexpr bool kNativeFloat16 =
    HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2);
constexpr int32_t kBiasGap = (127 - 15) << 23;
constexpr int32_t kLeastNormal16 = (127 - 14) << 23;

struct FromFloat16 {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    if constexpr (kNativeFloat16) {
      return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), v));
    } else {
      const hn::RebindToSigned<D> di;
      const auto half = hn::PromoteTo(di, v);
      const auto rest = hn::And(half, hn::Set(di, 0x7fff));
      const auto normal =
          hn::Add(hn::ShiftLeft<13>(rest), hn::Set(di, kBiasGap));
      const auto small = hn::Mul(hn::ConvertTo(d, rest), hn::Set(d, 0x1p-24f));
      auto bits = hn::IfThenElse(hn::Lt(rest, hn::Set(di, 0x400)),
                                 hn::BitCast(di, small), normal);
      bits = hn::Or(bits, hn::IfThenElseZero(hn::Gt(rest, hn::Set(di, 0x7bff)),
                                             hn::Set(di, 0x7f800000)));
      return hn::BitCast(d,
                         hn::Or(bits, hn::ShiftLeft<16>(hn::Xor(half, rest))));
    }
  }
};

struct ToFloat16 {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    const hn::DFromV<V> df;
    const hn::RebindToSigned<decltype(df)> di;
    if constexpr (sizeof(hn::TFromV<V>) == 8) {
      // Rounding to odd keeps the step through float32 from rounding twice.
      const auto lost = hn::Set(di, (1 << 29) - 1), bits = hn::BitCast(di, v);
      const auto odd =
          hn::AndNot(lost, hn::Or(bits, hn::Add(hn::And(bits, lost), lost)));
      return Apply(d,
                   hn::DemoteTo(hn::Rebind<float, D>(), hn::BitCast(df, odd)));
    } else if constexpr (kNativeFloat16) {
      return hn::BitCast(d, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), v));
    } else {
      const auto rest =
          hn::BitCast(di, hn::Min(hn::Abs(v), hn::Set(df, 65536.0f)));
      const auto odd = hn::And(hn::ShiftRight<13>(rest), hn::Set(di, 1));
      const auto normal = hn::ShiftRight<13>(
          hn::Add(hn::Add(rest, odd), hn::Set(di, 0xfff - kBiasGap)));
      // Just above 0.5, float32 values are spaced like float16's subnormals, so
      // adding 0.5 does the rounding.
      const auto half = hn::Set(df, 0.5f);
      const auto small = hn::Sub(hn::BitCast(di, hn::Add(hn::Abs(v), half)),
                                 hn::BitCast(di, half));
      auto bits = hn::IfThenElse(hn::Lt(rest, hn::Set(di, kLeastNormal16)),
                                 small, normal);
      bits = hn::IfThenElse(hn::RebindMask(di, hn::IsNaN(v)),
                            hn::Set(di, 0x7e00), bits);
      return hn::DemoteTo(
          d, hn::Or(bits, hn::And(hn::ShiftRight<16>(hn::BitCast(di, v)),
                                  hn::Set(di, 0x8000))));
    }
  }
};

// Uses integer arithmetic, because some CPUs' bfloat16 instruction drops
// subnormals.
struct ToBFloat16 {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    const hn::Rebind<uint32_t, D> du;
    const auto bits = hn::BitCast(du, v);
    const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1));
    const auto rounded = hn::Add(bits, hn::Add(odd, hn::Set(du, 0x7fff)));
    const auto quiet = hn::Or(bits, hn::Set(du, 0x400000));
    const auto wide =
        hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(v)), quiet, rounded);
    return hn::DemoteTo(d, hn::BitCast(hn::RebindToSigned<decltype(du)>(),
                                       hn::ShiftRight<16>(wide)));
  }
};

// `kSigns` masks the sign bits, which are ignored so that -0.0 counts as zero.
template <uint64_t kSigns>
struct NonZero {
  template <class D>
  static HWY_INLINE hn::Vec<D> Apply(D d, hn::Vec<D> v) {
    const auto zero = hn::Eq(hn::AndNot(hn::Set(d, kSigns), v), hn::Zero(d));
    return hn::IfThenZeroElse(zero, hn::Set(d, 1));
  }
};

// How elements of type T move between memory and lanes.
template <class T>
struct Elements {
  using Lane = T;

  template <class D>
  static HWY_INLINE hn::Vec<D> Load(D d, const std::byte* in) {
    return LoadBytes(d, in);
  }
  template <class D>
  static HWY_INLINE void Store(hn::Vec<D> v, D d, std::byte* out) {
    StoreBytes(v, d, out);
  }
};

// A lane holds only the real part. A store sets the imaginary part to 0.
template <class T>
struct Elements<std::complex<T>> {
  using Lane = T;

  template <class D>
  static HWY_INLINE hn::Vec<D> Load(D d, const std::byte* in) {
    return hn::ConcatEven(d, LoadBytes(d, in + hn::Lanes(d) * sizeof(T)),
                          LoadBytes(d, in));
  }
  template <class D>
  static HWY_INLINE void Store(hn::Vec<D> v, D d, std::byte* out) {
    StoreBytes(hn::InterleaveWholeLower(d, v, hn::Zero(d)), d, out);
    StoreBytes(hn::InterleaveWholeUpper(d, v, hn::Zero(d)), d,
               out + hn::Lanes(d) * sizeof(T));
  }
};

// A complex128 loaded as the bitwise OR of its parts, for the cast to bool.
struct EitherPart {
  uint64_t parts[2];
};
template <>
struct Elements<EitherPart> {
  using Lane = uint64_t;

  template <class D>
  static HWY_INLINE hn::Vec<D> Load(D d, const std::byte* in) {
    const auto low = LoadBytes(d, in),
               high = LoadBytes(d, in + hn::Lanes(d) * sizeof(Lane));
    return hn::Or(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
  }
};

template <class T>
using LaneOf = typename Elements<T>::Lane;

// One vector of results. The rule makes lanes of type Made. Narrower ones are
// packed from two vectors at a time, which takes fewer shuffles than from one:
// signed lanes saturate, and unsigned ones wrap.
template <class From, class Rule, class Made, bool kPacked = false, class D>
HWY_INLINE hn::Vec<D> Convert(D d, const std::byte* in) {
  using To = hn::TFromD<D>;
  if constexpr (sizeof(To) < sizeof(Made)) {
    using Wide = hwy::MakeWide<
        std::conditional_t<std::is_signed_v<Made>, hwy::MakeSigned<To>, To>>;
    const hn::Repartition<Wide, D> wide;
    const auto low = Convert<From, Rule, Made, true>(wide, in),
               high = Convert<From, Rule, Made, true>(
                   wide, in + hn::Lanes(wide) * sizeof(From));
    if constexpr (std::is_signed_v<Made>) {
      return hn::OrderedDemote2To(d, low, high);
    } else {
      return hn::OrderedTruncate2To(d, low, high);
    }
  } else if constexpr (kPacked && sizeof(LaneOf<From>) > sizeof(To)) {
    const hn::Half<D> half;
    return hn::Combine(
        d, Convert<From, Rule, Made>(half, in + hn::Lanes(half) * sizeof(From)),
        Convert<From, Rule, Made>(half, in));
  } else {
    return Rule::Apply(d,
                       Elements<From>::Load(hn::Rebind<LaneOf<From>, D>(), in));
  }
}

// The last vector may overlap the one before, so that it ends with the array.
template <class From, class To, class Rule = Plain, class Made = LaneOf<To>>
void Loop(const std::byte* in, std::byte* out, int64_t count) {
  constexpr bool kLoadsOne =
      sizeof(Made) == sizeof(LaneOf<To>) && sizeof(LaneOf<From>) > sizeof(Made);
  using Widest = std::conditional_t<kLoadsOne, LaneOf<From>, LaneOf<To>>;
  const hn::Rebind<LaneOf<To>, hn::CappedTag<Widest, kCastGroup>> d;
  const int64_t lanes = hn::Lanes(d), last = count - lanes;
#pragma GCC unroll 2
  for (int64_t i = 0; i < last; i += lanes)
    Elements<To>::Store(Convert<From, Rule, Made>(d, in + i * sizeof(From)), d,
                        out + i * sizeof(To));
  Elements<To>::Store(Convert<From, Rule, Made>(d, in + last * sizeof(From)), d,
                      out + last * sizeof(To));
}

template <class From, uint64_t kSigns>
constexpr CastLoop kToBool = Loop<From, uint8_t, NonZero<kSigns>, LaneOf<From>>;

constexpr uint64_t kSign16 = 0x8000, kSign32 = kSign16 << 16,
                   kSign64 = kSign32 << 32;

class LoopTable {
 public:
  constexpr LoopTable();

  CastLoop Find(DType from, DType to) const {
    return loops_[static_cast<size_t>(from)][static_cast<size_t>(to)];
  }

 private:
  constexpr CastLoop& At(DType from, DType to) {
    return loops_[static_cast<size_t>(from)][static_cast<size_t>(to)];
  }

  // Every loop from the two integer types of this size, and from floats to
  // them.
  template <class U>
  constexpr void AddInteger() {
    using S = std::make_signed_t<U>;
    At(kDTypeOf<U>, DType::kBool) = At(kDTypeOf<S>, DType::kBool) =
        kToBool<U, 0>;
    AddResize<U, uint8_t>();
    AddResize<U, uint16_t>();
    AddResize<U, uint32_t>();
    AddResize<U, uint64_t>();
    AddFloats<U, float, double, std::complex<float>, std::complex<double>>();
    AddFloats<S, float, double, std::complex<float>, std::complex<double>>();
  }

  // Casts between integer sizes. Only the source's signedness matters, and only
  // when widening.
  template <class From, class To>
  constexpr void AddResize() {
    using SignedFrom = std::make_signed_t<From>;
    using SignedTo = std::make_signed_t<To>;
    if constexpr (sizeof(From) != sizeof(To)) {
      CastLoop loop =
          Loop<From, To, Plain,
               std::conditional_t<(sizeof(From) > sizeof(To)), From, To>>;
      At(kDTypeOf<From>, kDTypeOf<To>) =
          At(kDTypeOf<From>, kDTypeOf<SignedTo>) = loop;
      if constexpr (sizeof(From) < sizeof(To))
        loop = Loop<SignedFrom, SignedTo>;
      At(kDTypeOf<SignedFrom>, kDTypeOf<To>) =
          At(kDTypeOf<SignedFrom>, kDTypeOf<SignedTo>) = loop;
    }
  }

  template <class T, class... Floats>
  constexpr void AddFloats() {
    (AddFloat<T, Floats>(), ...);
  }

  template <class T, class Float>
  constexpr void AddFloat() {
    constexpr bool kShort = sizeof(T) < 4;
    using Direct = std::conditional_t<(sizeof(T) > sizeof(LaneOf<Float>)),
                                      WideIntegerToFloat, Plain>;
    At(kDTypeOf<T>, kDTypeOf<Float>) =
        Loop<T, Float, std::conditional_t<kShort, Through<int32_t>, Direct>>;
    At(kDTypeOf<Float>, kDTypeOf<T>) =
        Loop<Float, T, FloatToInteger, std::conditional_t<kShort, int32_t, T>>;
  }

  std::array<std::array<CastLoop, kDTypes.size()>, kDTypes.size()> loops_ = {};
};

// Defined after the templates that it calls, or Clang cannot evaluate it.
constexpr LoopTable::LoopTable() {
  using enum DType;
  AddInteger<uint8_t>();
  AddInteger<uint16_t>();
  AddInteger<uint32_t>();
  AddInteger<uint64_t>();
  At(kBool, kUInt8) = At(kBool, kInt8) = At(kUInt8, kBool);

  At(kFloat32, kFloat64) = Loop<float, double>;
  At(kFloat64, kFloat32) = Loop<double, float>;
  At(kFloat16, kFloat32) = Loop<uint16_t, float, FromFloat16>;
  At(kFloat32, kFloat16) = Loop<float, uint16_t, ToFloat16>;
  At(kFloat64, kFloat16) = Loop<double, uint16_t, ToFloat16>;
  At(kBFloat16, kFloat32) = Loop<hwy::bfloat16_t, float>;
  At(kFloat32, kBFloat16) = Loop<float, uint16_t, ToBFloat16>;
  At(kFloat16, kBool) = At(kBFloat16, kBool) = kToBool<uint16_t, kSign16>;
  At(kFloat32, kBool) = kToBool<uint32_t, kSign32>;
  At(kFloat64, kBool) = kToBool<uint64_t, kSign64>;

  // The real part of a complex64 is its lower half.
  At(kComplex64, kFloat32) = At(kUInt64, kUInt32);
  At(kFloat32, kComplex64) = At(kUInt32, kUInt64);
  At(kComplex64, kFloat64) = Loop<std::complex<float>, double>;
  At(kFloat64, kComplex64) = Loop<double, std::complex<float>>;
  At(kComplex128, kFloat32) = Loop<std::complex<double>, float>;
  At(kFloat32, kComplex128) = Loop<float, std::complex<double>>;
  At(kComplex128, kFloat64) = Loop<std::complex<double>, double>;
  At(kFloat64, kComplex128) = Loop<double, std::complex<double>>;
  At(kComplex64, kBool) = kToBool<uint64_t, kSign64 | kSign32>;
  At(kComplex128, kBool) = kToBool<EitherPart, kSign64>;
}

}  // namespace

CastLoop FindLoop(DType from, DType to) {
  static constexpr LoopTable kTable;
  return kTable.Find(from, to);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindLoop);

internal::CastLoop internal::FindCastLoop(DType from, DType to) {
  return HEADRACE_DISPATCH(FindLoop)(from, to);
}

}  // namespace headrace
#endif
