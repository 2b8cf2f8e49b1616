// A GIF's first frame, through giflib.

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "headrace/datasets/codecs/image/decoder.h"

namespace headrace::internal {
namespace {

class GifDecoder final : public ImageDecoder {
 public:
  explicit GifDecoder(std::string_view file) : unread_(file) {}
  GifDecoder(const GifDecoder&) = delete;
  GifDecoder& operator=(const GifDecoder&) = delete;
  ~GifDecoder() override { DGifCloseFile(gif_, nullptr); }

  absl::Status ReadHeader() {
    int error = 0;
    gif_ = DGifOpen(this, Read, &error);
    if (gif_ == nullptr) return Failure(error);
    for (GifRecordType type = UNDEFINED_RECORD_TYPE;
         type != IMAGE_DESC_RECORD_TYPE;) {
      if (DGifGetRecordType(gif_, &type) != GIF_OK ||
          (type == EXTENSION_RECORD_TYPE && !ReadExtension()))
        return Failure(gif_->Error);
      if (type == TERMINATE_RECORD_TYPE)
        return Corrupt("GIF", "it has no frame");
    }
    if (DGifGetImageDesc(gif_) != GIF_OK) return Failure(gif_->Error);
    // As in Pillow, the screen grows to hold its frame.
    height_ = std::max(gif_->SHeight, gif_->Image.Top + gif_->Image.Height);
    width_ = std::max(gif_->SWidth, gif_->Image.Left + gif_->Image.Width);
    return absl::OkStatus();
  }

  // A code of 12 bits stands for at most 4096 pixels.
  int64_t LeastBytes() const override { return height_ * width_ / 4096; }

  SampleSpec StoredSpec() const override { return BytesOf(1); }

  absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) override {
    ABSL_ASSIGN_OR_RETURN(uint8_t* const indices,
                          AllocatePixels(scratch, height_ * width_));
    std::memset(indices, std::max(transparent_, 0), height_ * width_);
    const GifImageDesc& frame = gif_->Image;
    const auto read = [&](int first, int step) {
      for (int y = first; y < frame.Height && frame.Width > 0; y += step) {
        if (DGifGetLine(gif_, indices + (frame.Top + y) * width_ + frame.Left,
                        frame.Width) != GIF_OK)
          return false;
      }
      return true;
    };
    if (!(frame.Interlace ? read(0, 8) && read(4, 8) && read(2, 4) && read(1, 2)
                          : read(0, 1)))
      return Failure(gif_->Error);
    return Packed(BytesOf(1), indices);
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    ABSL_ASSIGN_OR_RETURN(const SampleView whole, DecodeColours(3, scratch));
    return RgbView(whole.data, width_ * 3, region);
  }

  absl::StatusOr<SampleView> DecodeRgba(Scratch& scratch) override {
    return DecodeColours(4, scratch);
  }

 private:
  static int Read(GifFileType* gif, GifByteType* out, int count) {
    std::string_view& unread = static_cast<GifDecoder*>(gif->UserData)->unread_;
    const size_t given = unread.copy(reinterpret_cast<char*>(out), count);
    unread.remove_prefix(given);
    return static_cast<int>(given);
  }

  absl::Status Failure(int error) const {
    const char* cause = GifErrorString(error);
    return unread_.empty()
               ? CutOff("GIF")
               : Corrupt("GIF",
                         cause != nullptr ? cause : "it does not decode");
  }

  bool ReadExtension() {
    int code = 0;
    GifByteType* block = nullptr;
    if (DGifGetExtension(gif_, &code, &block) != GIF_OK) return false;
    if (GraphicsControlBlock control;
        code == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK)
      transparent_ = control.TransparentColor;
    while (block != nullptr) {
      if (DGifGetExtensionNext(gif_, &block) != GIF_OK) return false;
    }
    return true;
  }

  absl::StatusOr<SampleView> DecodeColours(int channels, Scratch& scratch) {
    ABSL_ASSIGN_OR_RETURN(const SampleView indices, DecodeStored(scratch));
    const ColorMapObject* map = gif_->Image.ColorMap != nullptr
                                    ? gif_->Image.ColorMap
                                    : gif_->SColorMap;
    std::array<std::array<uint8_t, 4>, 256> colours;
    for (int i = 0; i < 256; ++i) {
      const auto grey = static_cast<uint8_t>(map == nullptr ? i : 0);
      const GifColorType colour = map != nullptr && i < map->ColorCount
                                      ? map->Colors[i]
                                      : GifColorType{grey, grey, grey};
      colours[i] = {colour.Red, colour.Green, colour.Blue,
                    static_cast<uint8_t>(i == transparent_ ? 0 : 255)};
    }
    ABSL_ASSIGN_OR_RETURN(
        uint8_t* const pixels,
        AllocatePixels(scratch, height_ * width_ * channels + 1));
    for (int64_t i = 0; i < height_ * width_; ++i)
      std::memcpy(pixels + i * channels,
                  &colours[static_cast<uint8_t>(indices.data[i])], 4);
    return Packed(BytesOf(channels), pixels);
  }

  std::string_view unread_;
  GifFileType* gif_ = nullptr;
  int transparent_ = NO_TRANSPARENT_COLOR;
};

}  // namespace

DecoderOr OpenGif(std::string_view file) { return OpenAs<GifDecoder>(file); }

}  // namespace headrace::internal
