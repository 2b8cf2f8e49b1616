#include "headrace/kernels/pad/reduce_rows.h"

#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pad/reduce_rows.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/unaligned-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

using internal::FoldLoop;
using internal::Reduction;

template <Reduction kReduction, class V>
HWY_INLINE V Combine(V total, V v) {
  constexpr bool kLeast = kReduction == Reduction::kMinimum;
  if constexpr (kReduction == Reduction::kSum) {
    return hn::Add(total, v);
  } else if constexpr (std::is_integral_v<hn::TFromV<V>>) {
    return kLeast ? hn::Min(total, v) : hn::Max(total, v);
  } else {
    return hn::IfThenElse(
        hn::Or(hn::IsNaN(v), kLeast ? hn::Lt(v, total) : hn::Gt(v, total)), v,
        total);
  }
}

// The columns from byte `at` that fill whole vectors of D. Returns their end.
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
  // Few enough rows that the prefetcher follows each.
  constexpr int64_t kRows = 8;
  const int64_t end = count * sizeof(T);
  for (int64_t top = 0; top < rows; top += kRows) {
    const int64_t some = HWY_MIN(kRows, rows - top);
    const int64_t at = FoldColumns<kReduction>(
        hn::CappedTag<T, 64 / sizeof(T)>(), in + top * stride, stride, some, 0,
        end, totals);
    FoldColumns<kReduction>(hn::CappedTag<T, 1>(), in + top * stride, stride,
                            some, at, end, totals);
  }
}

template <bool kDown>
void ToWhole(double* values, int64_t count) {
  const hn::ScalableTag<double> d;
  const int64_t lanes = hn::Lanes(d);
  for (int64_t i = 0; i < count; i += lanes) {
    const auto v = hn::LoadN(d, values + i, count - i);
    hn::StoreN(kDown ? hn::Floor(v) : hn::Round(v), d, values + i, count - i);
  }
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
HWY_EXPORT(FloorValues);
HWY_EXPORT(RoundValues);

internal::FoldLoop internal::FindFoldLoop(Reduction reduction, DType dtype) {
  return HEADRACE_DISPATCH(FindFold)(reduction, dtype);
}

void internal::FloorAll(double* values, int64_t count) {
  HEADRACE_DISPATCH(FloorValues)(values, count);
}

void internal::RoundAll(double* values, int64_t count) {
  HEADRACE_DISPATCH(RoundValues)(values, count);
}

}  // namespace headrace
#endif
