// An image in memory and a rectangle of it. A flip is a negative stride, and an
// interleaved image is one whose channel stride is the smallest.

#ifndef HEADRACE_KERNELS_CROP_WINDOW_H_
#define HEADRACE_KERNELS_CROP_WINDOW_H_

#include <cstddef>
#include <cstdint>

#include "headrace/core/enum_names.h"

namespace headrace {

// What lies outside an image. These are NumPy's pad modes, at any distance.
enum class Border { kConstant, kEdge, kReflect, kSymmetric };

constexpr auto EnumNames(Border) {
  return std::to_array<EnumName<Border>>({{Border::kConstant, "constant"},
                                          {Border::kEdge, "edge"},
                                          {Border::kReflect, "reflect"},
                                          {Border::kSymmetric, "symmetric"}});
}

// Strides are in bytes, and `data` may have any alignment.
struct StridedImage {
  const std::byte* data = nullptr;
  int element_size = 1;  // 1, 2, 4, 8 or 16.
  int64_t channels = 0, height = 0, width = 0;
  int64_t channel_stride = 0, row_stride = 0, column_stride = 0;
};

// A rectangle that may reach outside its image.
struct Window {
  int64_t top = 0, left = 0, height = 0, width = 0;
  Border border = Border::kConstant;
  // One element per channel. Null means zeros.
  const std::byte* fill = nullptr;
};

inline bool IsInside(const Window& window, const StridedImage& image) {
  return window.top >= 0 && window.left >= 0 &&
         window.top + window.height <= image.height &&
         window.left + window.width <= image.width;
}

}  // namespace headrace

#endif  // HEADRACE_KERNELS_CROP_WINDOW_H_
