#include "headrace/kernels/pad/math_rows.h"

#include <cstring>
#include <limits>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pad/math_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/unaligned-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::FoldLoop;
using internal::MirrorLoop;
using internal::Reduction;

template <Reduction kReduction, class V>
HWY_INLINE V Combine(V total, V v) {
  constexpr bool kLeast = kReduction == Reduction::kMinimum;
  if constexpr (kReduction == Reduction::kSum) {
    return hn::Add(total, v);
  } else {
    const V extreme = kLeast ? hn::Min(total, v) : hn::Max(total, v);
    if constexpr (std::is_integral_v<hn::TFromV<V>>) {
      return extreme;
    } else {
      // A lane of all ones is a NaN.
      return hn::Or(
          extreme, hn::VecFromMask(hn::DFromV<V>(), hn::IsEitherNaN(total, v)));
    }
  }
}

template <class D>
HWY_INLINE hn::Vec<D> LoadRepeated(D d, const std::byte* from) {
  hn::TFromD<D> value;
  std::memcpy(&value, from, sizeof(value));
  return hn::Set(d, value);
}

// Folds the minimum or maximum of `count` elements, at least one vector, into
// `total`. Loads may overlap: seeing an element twice does no harm.
template <Reduction kReduction, class D>
HWY_INLINE void FoldLine(D d, const std::byte* in, int64_t count,
                         std::byte* total) {
  using T = hn::TFromD<D>;
  const int64_t step = hn::Lanes(d) * sizeof(T),
                last = count * sizeof(T) - step;
  auto a = LoadRepeated(d, total), b = LoadBytes(d, in + last), c = a, e = a;
  int64_t at = 0;
  for (; at + 3 * step < last; at += 4 * step) {
    a = Combine<kReduction>(a, LoadBytes(d, in + at));
    b = Combine<kReduction>(b, LoadBytes(d, in + at + step));
    c = Combine<kReduction>(c, LoadBytes(d, in + at + 2 * step));
    e = Combine<kReduction>(e, LoadBytes(d, in + at + 3 * step));
  }
  for (; at < last; at += step)
    a = Combine<kReduction>(a, LoadBytes(d, in + at));
  a = Combine<kReduction>(Combine<kReduction>(a, b), Combine<kReduction>(c, e));
  T extreme = kReduction == Reduction::kMinimum ? hn::ReduceMin(d, a)
                                                : hn::ReduceMax(d, a);
  if constexpr (std::is_floating_point_v<T>) {
    if (!hn::AllFalse(d, hn::IsNaN(a)))
      extreme = std::numeric_limits<T>::quiet_NaN();
  }
  std::memcpy(total, &extreme, sizeof(T));
}

// Folds the columns from byte `at` that fill whole vectors of D. Returns the
// byte at which it stopped.
template <Reduction kReduction, class D>
HWY_INLINE int64_t FoldColumns(D d, const std::byte* in, int64_t stride,
                               int64_t rows, int64_t at, int64_t end,
                               std::byte* totals) {
  const int64_t step = hn::Lanes(d) * sizeof(hn::TFromD<D>);
  for (; at + step <= end; at += step) {
    auto total = LoadBytes(d, totals + at);
    for (int64_t row = 0; row < rows; ++row)
      total = Combine<kReduction>(total, LoadBytes(d, in + row * stride + at));
    StoreBytes(total, d, totals + at);
  }
  return at;
}

template <Reduction kReduction, class T>
void Fold(const std::byte* in, int64_t stride, int64_t rows, int64_t count,
          std::byte* totals) {
  if constexpr (kReduction != Reduction::kSum) {
    if (stride == sizeof(T) && count == 1 && rows * sizeof(T) >= 16) {
      const hn::ScalableTag<T> wide;
      return rows >= static_cast<int64_t>(hn::Lanes(wide))
                 ? FoldLine<kReduction>(wide, in, rows, totals)
                 : FoldLine<kReduction>(hn::Full128<T>(), in, rows, totals);
    }
  }
  // Few enough rows that the prefetcher follows each.
  constexpr int64_t kRows = 8;
  const int64_t end = count * sizeof(T);
  for (int64_t top = 0; top < rows; top += kRows) {
    const int64_t some = HWY_MIN(kRows, rows - top);
    int64_t at = 0;
    const auto fold = [&](auto d) HWY_ATTR {
      at = FoldColumns<kReduction>(d, in + top * stride, stride, some, at, end,
                                   totals);
    };
    fold(hn::CappedTag<T, 64 / sizeof(T)>());
    fold(hn::Full128<T>());
    fold(hn::CappedTag<T, 1>());
  }
}

// An element is kParts lanes: two for a complex number.
template <class T, int kParts = 1>
void Mirror(const std::byte* edges, int64_t edge_step, std::byte* values,
            int64_t count) {
  constexpr int64_t kSize = kParts * sizeof(T);
  alignas(16) uint8_t first_edge[16];
  for (int64_t at = 0; at < 16; at += kSize)
    std::memcpy(first_edge + at, edges, kSize);
  int64_t at = 0;
  const auto run = [&]<class D>(D d) HWY_ATTR {
    const int64_t step = hn::Lanes(d) * sizeof(T);
    const auto repeated = hn::BitCast(
        d, hn::LoadDup128(hn::Repartition<uint8_t, D>(), first_edge));
    for (; at + step <= count * kSize; at += step) {
      const auto edge = edge_step == 0 ? repeated : LoadBytes(d, edges + at);
      auto twice = hn::Add(edge, edge);
      if constexpr (kParts == 2) {
        // NumPy multiplies by the complex number 2 + 0i, so an infinite part
        // makes the other NaN.
        twice = hn::Add(twice,
                        hn::Mul(hn::Reverse2(d, edge),
                                hn::OddEven(hn::Zero(d), hn::Set(d, T{-0.0}))));
      }
      StoreBytes(hn::Sub(twice, LoadBytes(d, values + at)), d, values + at);
    }
  };
  run(hn::ScalableTag<T>());
  run(hn::CappedTag<T, kParts>());
}

template <bool kDown>
void ToWhole(double* values, int64_t count) {
  const hn::ScalableTag<double> d;
  const int64_t lanes = hn::Lanes(d);
  const auto whole = [](auto v) HWY_ATTR {
    return kDown ? hn::Floor(v) : hn::Round(v);
  };
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes)
    hn::StoreU(whole(hn::LoadU(d, values + i)), d, values + i);
  hn::StoreN(whole(hn::LoadN(d, values + i, count - i)), d, values + i,
             count - i);
}

}  // namespace

FoldLoop FindFold(Reduction reduction, DType dtype) {
  return VisitDType(dtype, [reduction]<class T>(T) -> FoldLoop {
    if constexpr (std::is_floating_point_v<T>) {
      if (reduction == Reduction::kSum) return Fold<Reduction::kSum, T>;
    }
    if constexpr (std::is_floating_point_v<T> || IsInteger(kDTypeOf<T>)) {
      if (reduction == Reduction::kMinimum) return Fold<Reduction::kMinimum, T>;
      if (reduction == Reduction::kMaximum) return Fold<Reduction::kMaximum, T>;
    }
    return nullptr;
  });
}

MirrorLoop FindMirror(DType dtype) {
  return VisitDType(dtype, []<class T>(T) -> MirrorLoop {
    if constexpr (std::is_floating_point_v<T>) return Mirror<T>;
    if constexpr (IsComplex(kDTypeOf<T>))
      return Mirror<typename T::value_type, 2>;
    if constexpr (IsInteger(kDTypeOf<T>))
      return Mirror<std::make_unsigned_t<T>>;
    return nullptr;
  });
}

void FloorValues(double* values, int64_t count) {
  ToWhole<true>(values, count);
}
void RoundValues(double* values, int64_t count) {
  ToWhole<false>(values, count);
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(FindFold);
HWY_EXPORT(FindMirror);
HWY_EXPORT(FloorValues);
HWY_EXPORT(RoundValues);

internal::FoldLoop internal::FindFoldLoop(Reduction reduction, DType dtype) {
  return HEADRACE_DISPATCH(FindFold)(reduction, dtype);
}

internal::MirrorLoop internal::FindMirrorLoop(DType dtype) {
  return HEADRACE_DISPATCH(FindMirror)(dtype);
}

void internal::FloorAll(double* values, int64_t count) {
  HEADRACE_DISPATCH(FloorValues)(values, count);
}

void internal::RoundAll(double* values, int64_t count) {
  HEADRACE_DISPATCH(RoundValues)(values, count);
}

}  // namespace headrace
#endif
