#include "headrace/kernels/cast/cast_rows.h"

#include <array>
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

// For the pairs where Highway's rule is ours.
struct Plain {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    using From = hn::TFromV<V>;
    using To = hn::TFromD<D>;
    if constexpr (sizeof(To) > sizeof(From)) {
      return hn::PromoteTo(d, v);
    } else if constexpr (sizeof(To) == sizeof(From)) {
      return hn::ConvertTo(d, v);
    } else if constexpr (std::is_unsigned_v<To> && std::is_unsigned_v<From>) {
      return hn::TruncateTo(d, v);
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

// Highway saturates, but leaves NaN to the CPU.
struct FloatToInteger {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    using Rule = std::conditional_t<(sizeof(hn::TFromD<D>) < 4),
                                    Through<int32_t>, Plain>;
    return Rule::Apply(d, hn::IfThenZeroElse(hn::IsNaN(v), v));
  }
};

// Without an instruction for float16, Highway loses infinities and NaN.
constexpr bool kNativeFloat16 =
    HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2);
constexpr int32_t kBiasGap = (127 - 15) << 23, kLeastNormal16 = (127 - 14)
                                                                << 23;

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
      // Beside 0.5, float32 has the spacing of float16's subnormals.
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

// With integers, because some CPUs' instruction for it drops subnormals.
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

// `kSigns` are the bits that a zero may have.
template <uint64_t kSigns>
struct NonZero {
  template <class D, class V>
  static HWY_INLINE hn::Vec<D> Apply(D d, V v) {
    const hn::DFromV<V> du;
    const auto zero = hn::Eq(hn::AndNot(hn::Set(du, kSigns), v), hn::Zero(du));
    const auto flags = hn::IfThenZeroElse(zero, hn::Set(du, 1));
    if constexpr (sizeof(hn::TFromV<V>) == 1) {
      return flags;
    } else {
      return hn::TruncateTo(d, flags);
    }
  }
};

// The last vector moves back to end with the array.
template <class From, class To, class Rule = Plain>
void Loop(const std::byte* in, std::byte* out, int64_t count) {
  const hn::CappedTag<std::conditional_t<(sizeof(From) > sizeof(To)), From, To>,
                      kCastGroup>
      widest;
  const hn::Rebind<From, decltype(widest)> from;
  const hn::Rebind<To, decltype(widest)> to;
  const int64_t lanes = hn::Lanes(widest), last = count - lanes;
#pragma GCC unroll 2
  for (int64_t i = 0; i < last; i += lanes)
    StoreBytes(Rule::Apply(to, LoadBytes(from, in + i * sizeof(From))), to,
               out + i * sizeof(To));
  StoreBytes(Rule::Apply(to, LoadBytes(from, in + last * sizeof(From))), to,
             out + last * sizeof(To));
}

// Calls `convert(d, real, imaginary, index)` on vectors of complex128.
template <class Convert>
HWY_INLINE void ForComplex128(const std::byte* in, int64_t count,
                              Convert convert) {
  const hn::CappedTag<uint64_t, kCastGroup> d;
  const int64_t lanes = hn::Lanes(d);
  for (int64_t next = 0; next < count; next += lanes) {
    const int64_t i = HWY_MIN(next, count - lanes);
    const auto low = LoadBytes(d, in + i * 16),
               high = LoadBytes(d, in + i * 16 + lanes * 8);
    convert(d, hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low), i);
  }
}

constexpr uint64_t kSign16 = 0x8000, kSign32 = kSign16 << 16,
                   kSign64 = kSign32 << 32;

void Complex128ToFloat64(const std::byte* in, std::byte* out, int64_t count) {
  ForComplex128(in, count, [out](auto d, auto real, auto, int64_t i) HWY_ATTR {
    StoreBytes(real, d, out + i * 8);
  });
}

void Complex128ToBool(const std::byte* in, std::byte* out, int64_t count) {
  ForComplex128(
      in, count, [out](auto d, auto real, auto imaginary, int64_t i) HWY_ATTR {
        const hn::Rebind<uint8_t, decltype(d)> bytes;
        StoreBytes(NonZero<kSign64>::Apply(bytes, hn::Or(real, imaginary)),
                   bytes, out + i);
      });
}

void Float64ToComplex128(const std::byte* in, std::byte* out, int64_t count) {
  const hn::CappedTag<uint64_t, kCastGroup> d;
  const int64_t lanes = hn::Lanes(d);
  for (int64_t next = 0; next < count; next += lanes) {
    const int64_t i = HWY_MIN(next, count - lanes);
    const auto real = LoadBytes(d, in + i * 8);
    StoreBytes(hn::InterleaveWholeLower(d, real, hn::Zero(d)), d, out + i * 16);
    StoreBytes(hn::InterleaveWholeUpper(d, real, hn::Zero(d)), d,
               out + i * 16 + lanes * 8);
  }
}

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
        Loop<U, uint8_t, NonZero<0>>;
    AddResize<U, uint8_t>();
    AddResize<U, uint16_t>();
    AddResize<U, uint32_t>();
    AddResize<U, uint64_t>();
    AddFloats<U>();
    AddFloats<S>();
  }

  // Only the source's sign matters, and only to widen it.
  template <class From, class To>
  constexpr void AddResize() {
    using SignedFrom = std::make_signed_t<From>;
    using SignedTo = std::make_signed_t<To>;
    if constexpr (sizeof(From) != sizeof(To)) {
      CastLoop loop = Loop<From, To>;
      At(kDTypeOf<From>, kDTypeOf<To>) =
          At(kDTypeOf<From>, kDTypeOf<SignedTo>) = loop;
      if constexpr (sizeof(From) < sizeof(To))
        loop = Loop<SignedFrom, SignedTo>;
      At(kDTypeOf<SignedFrom>, kDTypeOf<To>) =
          At(kDTypeOf<SignedFrom>, kDTypeOf<SignedTo>) = loop;
    }
  }

  template <class T>
  constexpr void AddFloats() {
    using Rule = std::conditional_t<(sizeof(T) < 4), Through<int32_t>, Plain>;
    At(kDTypeOf<T>, DType::kFloat32) = Loop<T, float, Rule>;
    At(kDTypeOf<T>, DType::kFloat64) = Loop<T, double, Rule>;
    At(DType::kFloat64, kDTypeOf<T>) = Loop<double, T, FloatToInteger>;
    At(DType::kFloat32, kDTypeOf<T>) = Loop<float, T, FloatToInteger>;
  }

  std::array<std::array<CastLoop, kDTypes.size()>, kDTypes.size()> loops_ = {};
};

// After the templates that it calls, or Clang cannot evaluate it.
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
  At(kFloat16, kBool) = At(kBFloat16, kBool) =
      Loop<uint16_t, uint8_t, NonZero<kSign16>>;
  At(kFloat32, kBool) = Loop<uint32_t, uint8_t, NonZero<kSign32>>;
  At(kFloat64, kBool) = Loop<uint64_t, uint8_t, NonZero<kSign64>>;

  // The real part of a complex64 is its lower half.
  At(kComplex64, kFloat32) = At(kUInt64, kUInt32);
  At(kFloat32, kComplex64) = At(kUInt32, kUInt64);
  At(kComplex64, kBool) = Loop<uint64_t, uint8_t, NonZero<kSign64 | kSign32>>;
  At(kComplex128, kFloat64) = Complex128ToFloat64;
  At(kFloat64, kComplex128) = Float64ToComplex128;
  At(kComplex128, kBool) = Complex128ToBool;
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
