// Loads and stores at any address. Foreign tensors may be misaligned, so row
// loops keep their pointers as bytes.

#if defined(HEADRACE_KERNELS_SIMD_UNALIGNED_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HEADRACE_KERNELS_SIMD_UNALIGNED_INL_H_
#undef HEADRACE_KERNELS_SIMD_UNALIGNED_INL_H_
#else
#define HEADRACE_KERNELS_SIMD_UNALIGNED_INL_H_
#endif

#include <cstddef>
#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE hn::Vec<D> LoadBytes(D d, const std::byte* from) {
  return hn::BitCast(d, hn::LoadU(hn::Repartition<uint8_t, D>(),
                                  reinterpret_cast<const uint8_t*>(from)));
}

template <class D>
HWY_INLINE void StoreBytes(hn::Vec<D> v, D, std::byte* to) {
  const hn::Repartition<uint8_t, D> bytes;
  hn::StoreU(hn::BitCast(bytes, v), bytes, reinterpret_cast<uint8_t*>(to));
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HEADRACE_KERNELS_SIMD_UNALIGNED_INL_H_
