// Crop, pad, flip and HWC to CHW in one move. A flip is a negative stride, and
// an interleaved image is one whose channel stride is the smallest.

#ifndef HEADRACE_KERNELS_CROP_CROP_H_
#define HEADRACE_KERNELS_CROP_CROP_H_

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
  const std::byte* fill =
      nullptr;  // One element per channel. Null means zeros.
};

// Writes the window as contiguous [channels, height, width]. An empty image
// needs a constant border. Reads nothing before a row's first element or after
// its last.
void CropImage(const StridedImage& image, const Window& window, std::byte* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_CROP_CROP_H_
