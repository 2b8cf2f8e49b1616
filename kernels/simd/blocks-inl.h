// For kernels that work in 128-bit blocks: they widen lanes by interleaving and
// narrow them by packing, and neither crosses a block. Such a vector has four
// blocks with AVX-512, two with AVX2, and one elsewhere.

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

inline constexpr int kBlocks = HWY_ARCH_X86 ? HWY_MAX_BYTES / 16 : 1;

template <class T>
using BlockTag = hn::FixedTag<T, kBlocks * 16 / sizeof(T)>;

// Each block of the result is that block of `a`, then of `b`, saturated.
template <class D, class V>
HWY_INLINE hn::Vec<D> PackBlocks(D d, V a, V b) {
  if constexpr (kBlocks > 1) {
    return hn::ReorderDemote2To(d, a, b);
  } else {
    return hn::OrderedDemote2To(d, a, b);
  }
}

// Block `i` is at `where(i)`.
template <class D, class Where>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const Where& where) {
  const hn::BlockDFromD<D> one;
  hn::Vec<D> v = hn::ResizeBitCast(d, hn::LoadU(one, where(0)));
#if HWY_ARCH_X86 && HWY_MAX_BYTES >= 32
  v = hn::InsertBlock<1>(v, hn::LoadU(one, where(1)));
#endif
#if HWY_ARCH_X86 && HWY_MAX_BYTES == 64
  v = hn::InsertBlock<2>(v, hn::LoadU(one, where(2)));
  v = hn::InsertBlock<3>(v, hn::LoadU(one, where(3)));
#endif
  return v;
}

template <class D, class Where>
HWY_INLINE void StoreBlocks(hn::Vec<D> v, D /*d*/, const Where& where) {
  const hn::BlockDFromD<D> one;
  hn::StoreU(hn::ExtractBlock<0>(v), one, where(0));
#if HWY_ARCH_X86 && HWY_MAX_BYTES >= 32
  hn::StoreU(hn::ExtractBlock<1>(v), one, where(1));
#endif
#if HWY_ARCH_X86 && HWY_MAX_BYTES == 64
  hn::StoreU(hn::ExtractBlock<2>(v), one, where(2));
  hn::StoreU(hn::ExtractBlock<3>(v), one, where(3));
#endif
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
