// Loops over arrays of any length, that touch nothing past their ends.

#if defined(HEADRACE_KERNELS_SIMD_LOOPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HEADRACE_KERNELS_SIMD_LOOPS_INL_H_
#undef HEADRACE_KERNELS_SIMD_LOOPS_INL_H_
#else
#define HEADRACE_KERNELS_SIMD_LOOPS_INL_H_
#endif

#include <cstddef>
#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Calls `body(i, load, store)` for each vector of `count` elements. The last
// `load` and `store` touch only what is left.
template <class D, class Body>
HWY_INLINE void ForEachVector(D d, int64_t count, const Body& body) {
  const int64_t lanes = hn::Lanes(d);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    body(
        i, [d](const auto* from) HWY_ATTR { return hn::LoadU(d, from); },
        [d](hn::Vec<D> v, auto* to) HWY_ATTR { hn::StoreU(v, d, to); });
  }
  if (const size_t left = count - i; left > 0) {
    body(
        i, [=](const auto* from) HWY_ATTR { return hn::LoadN(d, from, left); },
        [=](hn::Vec<D> v, auto* to) HWY_ATTR { hn::StoreN(v, d, to, left); });
  }
}

// ForEachVector over bytes, which `body` sees as the wider lanes of `d`. Stores
// saturate.
template <class D, class Body>
HWY_INLINE void ForEachWidened(D d, int64_t count, const Body& body) {
  const hn::Rebind<uint8_t, D> bytes;
  ForEachVector(
      bytes, count,
      [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
        body([&](const uint8_t* plane)
                 HWY_ATTR { return hn::PromoteTo(d, load(plane + i)); },
             [&](hn::Vec<D> v, uint8_t* plane)
                 HWY_ATTR { store(hn::DemoteTo(bytes, v), plane + i); });
      });
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HEADRACE_KERNELS_SIMD_LOOPS_INL_H_
