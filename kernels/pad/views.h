// Views and walks that pad's fills share.

#ifndef HEADRACE_KERNELS_PAD_VIEWS_H_
#define HEADRACE_KERNELS_PAD_VIEWS_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "headrace/core/tensor.h"

namespace headrace::internal {

inline Tensor Reversed(const Tensor& x, int axis) {
  Strides strides = x.strides();
  strides[axis] = -strides[axis];
  return x.View(x.shape(), std::move(strides),
                (x.shape()[axis] - 1) * x.strides()[axis]);
}

// `x`, whose `axis` has size 1, `count` times along it.
inline Tensor Repeated(const Tensor& x, int axis, int64_t count) {
  Shape shape = x.shape();
  Strides strides = x.strides();
  shape[axis] = count;
  strides[axis] = 0;
  return x.View(std::move(shape), std::move(strides));
}

// Calls `visit(from, to)` at each index of `shape`, in two arrays at once.
template <class Visit>
void ForEachIndex(Dims shape, const std::byte* from, Dims from_strides,
                  std::byte* to, Dims to_strides, const Visit& visit) {
  if (shape.empty()) return visit(from, to);
  for (int64_t i = 0; i < shape[0];
       ++i, from += from_strides[0], to += to_strides[0]) {
    if (shape.size() == 1) {
      visit(from, to);
    } else {
      ForEachIndex(shape.subspan(1), from, from_strides.subspan(1), to,
                   to_strides.subspan(1), visit);
    }
  }
}

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_VIEWS_H_
