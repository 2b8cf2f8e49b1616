// Resizes an image, with the bits of Pillow's `Image.resize` or of PyTorch's
// antialiased `interpolate`, as `arithmetic` says. Both round after each of two
// passes. uint16 and float32 go band by band, as Pillow's modes I;16 and F.
//
// An image is [H,W] or [H,W,C], of any strides, and not empty. If `alpha` says
// that the last of 2 or 4 channels is alpha, colours are weighted by it, as in
// Pillow. Where that decides the result, it must be given. A side has at most
// 2^24 pixels.

#ifndef HEADRACE_KERNELS_RESIZE_RESIZE_H_
#define HEADRACE_KERNELS_RESIZE_RESIZE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/core/operator.h"
#include "headrace/core/params.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/resize/interpolation.h"

namespace headrace {

struct ResizeParams {
  std::vector<int64_t> size;
  Interpolation interpolation = Interpolation::kBilinear;
  std::optional<bool> alpha;
  std::optional<Arithmetic> arithmetic;

  void Declare(ParamList& list) {
    list.Required("size", size, "The result's [height, width].").AtLeast(1);
    list.Optional("interpolation", interpolation, "The filter.");
    DeclareAlpha(list, alpha);
    DeclareArithmetic(list, arithmetic);
  }
};

absl::StatusOr<Tensor> Resize(const Tensor& image, const ResizeParams& params);
absl::Status ResizeInto(const Tensor& image, const ResizeParams& params,
                        const Tensor& out);

Operator ResizeOperator();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_RESIZE_H_
