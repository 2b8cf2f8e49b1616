#include "headrace/datasets/codecs/image/decoder.h"

#include "headrace/datasets/codecs/sniff.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::internal {
namespace {

DecoderOr OpenByContent(std::string_view file) {
  if (file.starts_with("\xff\xd8\xff")) return OpenJpeg(file);
  if (file.starts_with("\x89PNG\r\n\x1a\n")) return OpenPng(file);
  if (file.starts_with("RIFF") && file.size() >= 12 &&
      file.substr(8, 4) == "WEBP")
    return OpenWebp(file);
  if (file.starts_with("BM")) return OpenBmp(file);
  if (file.size() >= 2 && file[0] == 'P' && file[1] >= '1' && file[1] <= '6')
    return OpenPnm(file);
  return DataLoss("expected a JPEG, PNG, WebP, BMP or PNM image, found ",
                  Sniff(file).description);
}

}  // namespace

DecoderOr OpenDecoder(std::string_view file, int64_t max_pixels) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<ImageDecoder> decoder,
                        OpenByContent(file));
  const int64_t height = decoder->height(), width = decoder->width();
  if (height <= 0 || width <= 0)
    return DataLoss("the image claims to be ", width, " wide and ", height,
                    " high");
  if (height > max_pixels / width) {
    return DataLoss("the image claims ", width, " x ", height,
                    " pixels, more than max_pixels=", max_pixels);
  }
  return decoder;
}

}  // namespace headrace::internal
