#include "headrace/tests/support/images.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

// It needs <cstdio>.
#include <jpeglib.h>

#include "headrace/core/random.h"

namespace headrace::test {

Tensor Scene(int64_t height, int64_t width, int64_t channels, uint64_t seed) {
  const Tensor scene =
      Tensor::Allocate(DType::kUInt8, {height, width, channels}).value();
  RandomStream random(seed);
  const double phase = random.Uniform(0, 6);
  uint8_t* out = scene.mutable_values<uint8_t>().data();
  for (int64_t i = 0; i < scene.size(); ++i) {
    const int64_t y = i / channels / width, x = i / channels % width,
                  c = i % channels;
    const double wave =
        std::sin(phase + static_cast<double>(x * (c + 1) + y * (3 - c)) / 23);
    out[i] = static_cast<uint8_t>(std::clamp(
        128 + 120 * wave + random.Uniform(-60, 60) * std::max(wave, 0.0), 0.0,
        255.0));
  }
  return scene;
}

std::string EncodeJpeg(const Tensor& hwc, const JpegSettings& settings) {
  jpeg_compress_struct info;
  jpeg_error_mgr errors;
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): libjpeg's type.
  jpeg_mem_dest(&info, &bytes, &size);
  info.image_height = hwc.shape()[0];
  info.image_width = hwc.shape()[1];
  info.input_components = static_cast<int>(hwc.shape()[2]);
  info.in_color_space = info.input_components == 1   ? JCS_GRAYSCALE
                        : info.input_components == 3 ? JCS_RGB
                                                     : JCS_CMYK;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, settings.quality, TRUE);
  info.comp_info[0].h_samp_factor = settings.across;
  info.comp_info[0].v_samp_factor = settings.down;
  info.restart_interval = settings.restart_interval;
  info.optimize_coding = static_cast<boolean>(settings.optimise_codes);
  if (settings.progressive) jpeg_simple_progression(&info);
  jpeg_start_compress(&info, TRUE);
  if (!settings.app1.empty()) {
    jpeg_write_marker(&info, JPEG_APP0 + 1,
                      reinterpret_cast<const JOCTET*>(settings.app1.data()),
                      settings.app1.size());
  }
  while (info.next_scanline < info.image_height) {
    auto* row =
        reinterpret_cast<JSAMPLE*>(hwc.Row(info.next_scanline).mutable_data());
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  std::string file(reinterpret_cast<const char*>(bytes), size);
  std::free(bytes);
  return file;
}

Tensor DecodeWithLibjpeg(std::string_view file, int scale) {
  jpeg_decompress_struct info;
  jpeg_error_mgr errors;
  info.err = jpeg_std_error(&errors);
  errors.emit_message = [](j_common_ptr, int) {};
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(file.data()),
               file.size());
  jpeg_read_header(&info, TRUE);
  info.out_color_space = JCS_RGB;
  info.scale_num = 1;
  info.scale_denom = scale;
  jpeg_start_decompress(&info);
  Tensor hwc = Tensor::Allocate(DType::kUInt8,
                                {info.output_height, info.output_width, 3})
                   .value();
  while (info.output_scanline < info.output_height) {
    auto* row = reinterpret_cast<JSAMPLE*>(
        hwc.mutable_data() + info.output_scanline * hwc.strides()[0]);
    jpeg_read_scanlines(&info, &row, 1);
  }
  jpeg_destroy_decompress(&info);
  return hwc;
}

std::string ExifWith(int orientation) {
  using std::string_literals::operator""s;
  return "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
         static_cast<char>(orientation) + "\0\0\0\0\0\0"s;
}

std::string EncodePpm(const Tensor& hwc) {
  return absl::StrCat(
      "P6 ", hwc.shape()[1], " ", hwc.shape()[0], " 255\n",
      std::string_view(reinterpret_cast<const char*>(hwc.data()), hwc.size()));
}

}  // namespace headrace::test
