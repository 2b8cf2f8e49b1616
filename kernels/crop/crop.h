// Crop, pad, flip and HWC to CHW in one pass.

#ifndef HEADRACE_KERNELS_CROP_CROP_H_
#define HEADRACE_KERNELS_CROP_CROP_H_

#include <cstddef>

#include "headrace/kernels/crop/window.h"

namespace headrace {

// Writes the window as contiguous [channels, height, width]. An empty image
// needs a constant border. Reads nothing before a row's first element or after
// its last.
void CropImage(const StridedImage& image, const Window& window, std::byte* out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_CROP_CROP_H_
