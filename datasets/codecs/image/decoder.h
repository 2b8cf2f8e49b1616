// What each image format implements.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_DECODER_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_DECODER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "headrace/datasets/codecs/deferred_image.h"

namespace headrace::internal {

class EntryPointStore;

// Making a decoder reads only the file's header, and takes no memory in
// proportion to the image. Decode() gives RGB, in the stored
// orientation.
class ImageDecoder : public DeferredImage {
 public:
  int64_t height() const { return height_; }
  int64_t width() const { return width_; }

  // As EXIF numbers it: 1 to 8, and 1 if the file gives none.
  virtual int Orientation() const { return 1; }
  virtual int TorchvisionOrientation() const { return 1; }

  // In place of Decode(): the whole image, with the bands and the numbers that
  // the file stores. Those are a palette's indices, or grey or colours of any
  // depth, unscaled, and any alpha.
  virtual SampleSpec StoredSpec() const { return BytesOf(3); }
  virtual absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) {
    return Decode({0, 0, height_, width_}, scratch);
  }

  // These describe the stored bands.
  std::optional<bool> has_alpha() const override {
    return StoredSpec().channels() % 2 == 0;
  }
  virtual bool has_palette() const { return false; }
  virtual bool is_lossy() const { return false; }

  // A file of fewer bytes cannot code as many pixels as this one claims.
  virtual int64_t LeastBytes() const { return 0; }

  // In place of Decode(): the whole image, as RGBA. By default it is opaque.
  virtual absl::StatusOr<SampleView> DecodeRgba(Scratch& scratch);

  // Makes the image decode at a smaller size, if that saves work, but keeps its
  // height and width at least `side`.
  virtual void Reduce(int64_t /*side*/) {}

  // The store must outlive this.
  virtual void UseEntryPoints(EntryPointStore& /*store*/, int64_t /*index*/) {}

 protected:
  SampleSpec BytesOf(int64_t channels) const {
    return SampleSpec::Image(DType::kUInt8, channels, height_, width_);
  }

  // Packed rows of the whole image.
  SampleView Packed(const SampleSpec& spec, const void* pixels) const {
    return SampleView::Interleaved(spec, pixels, spec.byte_size() / height_);
  }

  // The part `region` of an image of packed RGB rows.
  static SampleView RgbView(const void* pixels, int64_t row_stride,
                            const Region& region) {
    return SampleView::Interleaved(
        SampleSpec::Image(DType::kUInt8, 3, region.height, region.width),
        static_cast<const std::byte*>(pixels) + region.top * row_stride +
            region.left * 3,
        row_stride);
  }

  int64_t height_ = 0;
  int64_t width_ = 0;
};

using DecoderOr = absl::StatusOr<std::unique_ptr<ImageDecoder>>;

// What a decoder is opened for. All but the first are for DecodeStored().
enum class Reading { kColours, kOnlyPage, kFirstPage, kAllPages };

// Tells the format by the content, and refuses more than `max_pixels`.
DecoderOr OpenDecoder(std::string_view file, int64_t max_pixels,
                      Reading reading);

// Gives null if no registered decoder knows the file.
DecoderOr OpenExternal(std::string_view file);

// Each takes a file that starts with the format's signature. A variant that it
// does not read is NotRead().
DecoderOr OpenBmp(std::string_view file);
DecoderOr OpenGif(std::string_view file);
DecoderOr OpenJpeg(std::string_view file);
DecoderOr OpenPng(std::string_view file);
DecoderOr OpenPnm(std::string_view file);
DecoderOr OpenTiff(std::string_view file, Reading reading);
DecoderOr OpenWebp(std::string_view file);

template <class Decoder, class... Choices>
DecoderOr OpenAs(std::string_view file, Choices... choices) {
  auto decoder = std::make_unique<Decoder>(file);
  ABSL_RETURN_IF_ERROR(decoder->ReadHeader(choices...));
  return decoder;
}

inline absl::StatusOr<uint8_t*> AllocatePixels(Scratch& scratch,
                                               int64_t count) {
  ABSL_ASSIGN_OR_RETURN(std::byte * bytes, scratch.Allocate(count));
  return reinterpret_cast<uint8_t*>(bytes);
}

// As Pillow converts: a colour's value under this much of its ink, and this
// much white.
inline uint8_t UnderInk(int ink, int white) {
  const int taken = ink * white + 128;
  return static_cast<uint8_t>(white - (((taken >> 8) + taken) >> 8));
}

inline absl::Status CutOff(std::string_view format) {
  return DataLoss("the ", format, " file is cut off");
}

template <class... Parts>
absl::Status Corrupt(std::string_view format, const Parts&... cause) {
  return DataLoss("bad ", format, " file: ", cause...);
}

template <class... Parts>
absl::Status NotRead(const Parts&... variant) {
  return absl::UnimplementedError(
      absl::StrCat("this is ", variant..., ", which is not read"));
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_DECODER_H_
