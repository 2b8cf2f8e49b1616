#include "headrace/datasets/codecs/image/png_writer.h"

#include <png.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace headrace {

absl::StatusOr<std::string> EncodePng(const Tensor& hwc) {
  const Shape& shape = hwc.shape();
  if (hwc.dtype() != DType::kUInt8 || hwc.rank() != 3 || hwc.size() == 0 ||
      (shape[2] != 1 && shape[2] != 3)) {
    return InvalidArgument(
        "png: expected a uint8 image of shape [H,W,1] or [H,W,3], found ",
        Describe(hwc));
  }
  if (hwc.size() > INT32_MAX)
    return InvalidArgument("png: ", Describe(hwc), " is too large to write");

  std::vector<std::byte> pixels;
  pixels.reserve(hwc.size());
  const Strides& strides = hwc.strides();
  for (int64_t y = 0; y < shape[0]; ++y) {
    for (int64_t x = 0; x < shape[1]; ++x) {
      for (int64_t c = 0; c < shape[2]; ++c)
        pixels.push_back(
            hwc.data()[y * strides[0] + x * strides[1] + c * strides[2]]);
    }
  }

  png_image image = {
      .version = PNG_IMAGE_VERSION,
      .width = static_cast<png_uint_32>(shape[1]),
      .height = static_cast<png_uint_32>(shape[0]),
      .format = shape[2] == 1 ? png_uint_32{PNG_FORMAT_GRAY} : PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size,
                                /*convert_to_8_bit=*/0, pixels.data(),
                                /*row_stride=*/0, /*colormap=*/nullptr) == 0) {
    return InvalidArgument("png: cannot write ", Describe(hwc), ": ",
                           image.message);
  }
  file.resize(size);
  return file;
}

}  // namespace headrace
