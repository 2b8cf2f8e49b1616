#include "headrace/datasets/codecs/image/decoder.h"

#include <algorithm>
#include <cstring>

#include "headrace/datasets/storage/sniff.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::internal {
namespace {

DecoderOr OpenBuiltIn(std::string_view file, Reading reading) {
  if (file.starts_with("\xff\xd8\xff")) return OpenJpeg(file);
  if (file.starts_with("\x89PNG\r\n\x1a\n")) return OpenPng(file);
  if (file.starts_with("RIFF") && file.size() >= 12 &&
      file.substr(8, 4) == "WEBP")
    return OpenWebp(file);
  if (file.starts_with("BM")) return OpenBmp(file);
  if (file.size() >= 2 && file[0] == 'P' && file[1] >= '1' && file[1] <= '6')
    return OpenPnm(file);
  using std::string_view_literals::operator""sv;
  for (const std::string_view start :
       {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (file.starts_with(start)) return OpenTiff(file, reading);
  }
  if (file.starts_with("GIF87a") || file.starts_with("GIF89a"))
    return OpenGif(file);
  return absl::UnimplementedError(absl::StrCat(
      "expected a JPEG, PNG, WebP, TIFF, GIF, BMP or PNM image, found ",
      Sniff(file).description));
}

DecoderOr OpenByContent(std::string_view file, Reading reading) {
  DecoderOr built_in = OpenBuiltIn(file, reading);
  if (!absl::IsUnimplemented(built_in.status())) return built_in;
  DecoderOr external = OpenExternal(file);
  if (!external.ok() || *external != nullptr) return external;
  const Content content = Sniff(file).content;
  return DataLoss(built_in.status().message(),
                  content == Content::kImage || content == Content::kBinary
                      ? ". Python hands other formats to Pillow and its "
                        "plug-ins (pip install pillow pillow-heif); a C++ "
                        "program can call RegisterImageDecoder"
                      : "");
}

}  // namespace

absl::StatusOr<SampleView> ImageDecoder::DecodeRgba(Scratch& scratch) {
  ABSL_ASSIGN_OR_RETURN(const SampleView rgb,
                        Decode({0, 0, height_, width_}, scratch));
  ABSL_ASSIGN_OR_RETURN(std::byte* const pixels,
                        scratch.Allocate(BytesOf(4).byte_size()));
  std::byte* out = pixels;
  for (int64_t y = 0; y < height_; ++y) {
    for (int64_t x = 0; x < width_; ++x, out += 4) {
      std::memcpy(out, rgb.data + y * rgb.strides[1] + x * rgb.strides[2], 3);
      out[3] = std::byte{255};
    }
  }
  return Packed(BytesOf(4), pixels);
}

DecoderOr OpenDecoder(std::string_view file, int64_t max_pixels,
                      Reading reading) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<ImageDecoder> decoder,
                        OpenByContent(file, reading));
  const int64_t height = decoder->height(), width = decoder->width();
  if (height <= 0 || width <= 0)
    return DataLoss("the image claims to be ", width, " wide and ", height,
                    " high");
  if (height > max_pixels / width) {
    return DataLoss("the image claims ", width, " x ", height,
                    " pixels, more than max_pixels=", max_pixels);
  }
  // The largest pixel of the other formats has four bands of 16 bits.
  constexpr int64_t kPixelBytes = 8;
  const SampleSpec stored = decoder->StoredSpec();
  if (stored.channels() * SizeOf(stored.dtype) >
      max_pixels * kPixelBytes / (height * width)) {
    return DataLoss("the image claims ", Describe(stored.dtype, stored.shape()),
                    ", more than ", kPixelBytes,
                    " bytes times max_pixels=", max_pixels);
  }
  // Codecs make up the pixels that a file lacks. That is allowed for a modest
  // image, as in Pillow, but must not let a tiny file take gigabytes.
  constexpr int64_t kModest = 1 << 24;
  if (std::max(height * width, stored.byte_size() / kPixelBytes) > kModest &&
      std::ssize(file) < decoder->LeastBytes()) {
    return DataLoss("the image claims ", width, " x ", height,
                    " pixels, which its ", file.size(), " bytes cannot hold");
  }
  return decoder;
}

}  // namespace headrace::internal
