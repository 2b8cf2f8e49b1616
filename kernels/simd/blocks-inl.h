// For kernels that work in 128-bit blocks: they widen lanes by interleaving and
// narrow them by packing, and neither crosses a block. Such a vector has two
// blocks on x86 from AVX2 up, and one elsewhere.

#if defined(HEADRACE_KERNELS_SIMD_BLOCKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HEADRACE_KERNELS_SIMD_BLOCKS_INL_H_
#undef HEADRACE_KERNELS_SIMD_BLOCKS_INL_H_
#else
#define HEADRACE_KERNELS_SIMD_BLOCKS_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int kBlocks = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 ? 2 : 1;

template <class T>
using BlockTag = hn::FixedTag<T, kBlocks * 16 / sizeof(T)>;

// Each block of the result is that block of `a`, then of `b`, saturated.
template <class D, class V>
HWY_INLINE hn::Vec<D> PackBlocks(D d, V a, V b) {
  if constexpr (kBlocks == 2) {
    return hn::ReorderDemote2To(d, a, b);
  } else {
    return hn::OrderedDemote2To(d, a, b);
  }
}

// The first block is at `first`. A second one, if there is one, is at `second`.
template <class D>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const hn::TFromD<D>* first,
                                 [[maybe_unused]] const hn::TFromD<D>* second) {
  if constexpr (kBlocks == 2) {
    const hn::Half<D> half;
    return hn::Combine(d, hn::LoadU(half, second), hn::LoadU(half, first));
  } else {
    return hn::LoadU(d, first);
  }
}

template <class D>
HWY_INLINE void StoreBlocks(hn::Vec<D> v, D d, hn::TFromD<D>* first,
                            [[maybe_unused]] hn::TFromD<D>* second) {
  if constexpr (kBlocks == 2) {
    const hn::Half<D> half;
    hn::StoreU(hn::LowerHalf(half, v), half, first);
    hn::StoreU(hn::UpperHalf(half, v), half, second);
  } else {
    hn::StoreU(v, d, first);
  }
}

// (a, b) becomes their lower halves interleaved and their upper halves
// interleaved, in each block.
template <class D>
HWY_INLINE void Interleave(D d, hn::Vec<D>& a, hn::Vec<D>& b) {
  const hn::Vec<D> lower = hn::InterleaveLower(d, a, b);
  b = hn::InterleaveUpper(d, a, b);
  a = lower;
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HEADRACE_KERNELS_SIMD_BLOCKS_INL_H_
