#ifndef HEADRACE_KERNELS_WARP_WARP_H_
#define HEADRACE_KERNELS_WARP_WARP_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "headrace/core/status.h"
#include "headrace/kernels/crop/window.h"
#include "headrace/kernels/resize/interpolation.h"

namespace headrace {

// Pillow's `Image.transform`, affine or in perspective, bit for bit.
struct WarpPlan {
  // The point (x, y) of the result, where a pixel's centre is at a half, shows
  //
  //   ((m0 x + m1 y + m2) / w, (m3 x + m4 y + m5) / w),  w = m6 x + m7 y + 1.
  //
  // Unless `is_perspective`, the last two are 0.
  std::array<double, 8> matrix = {1, 0, 0, 0, 1, 0, 0, 0};
  bool is_perspective = false;

  int64_t height = 0, width = 0;  // Of the result.

  // Nearest takes elements of any size. Bilinear and bicubic take bytes, or as
  // Pillow's mode F float32, or uint16, whose results they round and clip. The
  // image's element size tells which.
  Interpolation interpolation = Interpolation::kNearest;
  std::optional<bool> alpha;  // As in ResizeParams.

  // The other methods require that this passes. Only the image's sizes matter.
  absl::Status Check(const StridedImage& image) const;

  int64_t ScratchBytes(const StridedImage& image) const;

  // Writes contiguous [C,H,W]. Where a point is outside the image it gets
  // `fill`, which has an element for each channel. `scratch` is 64-byte
  // aligned.
  void Run(const StridedImage& image, const std::byte* fill, std::byte* scratch,
           std::byte* out) const;
};

}  // namespace headrace

#endif  // HEADRACE_KERNELS_WARP_WARP_H_
