// Making images and their files, in tests and benchmarks.

#ifndef HEADRACE_TESTS_SUPPORT_IMAGES_H_
#define HEADRACE_TESTS_SUPPORT_IMAGES_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "headrace/core/tensor.h"

namespace headrace::test {

// uint8 [height,width,channels]: smooth waves under noise, like a photo to a
// codec.
Tensor Scene(int64_t height, int64_t width, int64_t channels = 3,
             uint64_t seed = 0);

struct JpegSettings {
  int quality = 90;
  // The luma samples for each chroma sample.
  int across = 1;
  int down = 1;
  int restart_interval = 0;
  bool progressive = false;
  bool optimise_codes = false;
  std::string app1;
};

// An APP1 segment with this orientation.
std::string ExifWith(int orientation);

// `hwc` is contiguous: grey, RGB, or CMYK with inverted inks.
std::string EncodeJpeg(const Tensor& hwc, const JpegSettings& settings = {});

// All of a valid JPEG as RGB, by libjpeg alone, at 1/scale of its size.
Tensor DecodeWithLibjpeg(std::string_view file, int scale = 1);

// A binary PPM file of an RGB image.
std::string EncodePpm(const Tensor& hwc);

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_IMAGES_H_
