// WebP, through libwebp. An animation gives its first frame.

#include <webp/decode.h>
#include <webp/demux.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "headrace/datasets/codecs/byte_order.h"
#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/orientation.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kFormat = "WebP";

class WebpDecoder final : public ImageDecoder {
 public:
  explicit WebpDecoder(std::string_view file) : file_(file) {}

  absl::Status ReadHeader() {
    if (LittleEndianAt(file_, 4, 4) > file_.size() - 8) return CutOff(kFormat);
    const WebPData data = {reinterpret_cast<const uint8_t*>(file_.data()),
                           file_.size()};
    chunks_.reset(WebPDemux(&data));
    if (chunks_ == nullptr) return Corrupt(kFormat, "its chunks are malformed");
    height_ = WebPDemuxGetI(chunks_.get(), WEBP_FF_CANVAS_HEIGHT);
    width_ = WebPDemuxGetI(chunks_.get(), WEBP_FF_CANVAS_WIDTH);
    return absl::OkStatus();
  }

  int Orientation() const override {
    return ParseOrientation(Chunk("EXIF"), Chunk("XMP "));
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    ABSL_ASSIGN_OR_RETURN(const SampleView whole, DecodeFrame(3, scratch));
    return RgbView(whole.data, width_ * 3, region);
  }

  absl::StatusOr<SampleView> DecodeRgba(Scratch& scratch) override {
    return DecodeFrame(4, scratch);
  }

  bool is_lossy() const override {
    constexpr int kLossless = 2;
    WebPIterator frame;
    WebPBitstreamFeatures features = {};
    if (WebPDemuxGetFrame(chunks_.get(), 1, &frame) != 0)
      WebPGetFeatures(frame.fragment.bytes, frame.fragment.size, &features);
    WebPDemuxReleaseIterator(&frame);
    return features.format != kLossless;
  }

  // The format has no bound. Of a blank image, libwebp codes some 600 pixels in
  // a byte, or 25,000 without loss.
  int64_t LeastBytes() const override {
    return height_ * width_ / (is_lossy() ? 1 << 12 : 1 << 16);
  }

  SampleSpec StoredSpec() const override {
    WebPBitstreamFeatures features;
    const bool is_read =
        WebPGetFeatures(reinterpret_cast<const uint8_t*>(file_.data()),
                        file_.size(), &features) == VP8_STATUS_OK;
    return BytesOf(is_read && features.has_alpha != 0 ? 4 : 3);
  }

  absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) override {
    return DecodeFrame(StoredSpec().channels(), scratch);
  }

 private:
  // All of it, so that corruption outside a region is an error too.
  absl::StatusOr<SampleView> DecodeFrame(int64_t channels, Scratch& scratch) {
    WebPIterator frame;
    if (WebPDemuxGetFrame(chunks_.get(), 1, &frame) == 0)
      return Corrupt(kFormat, "it has no frame");
    const absl::Cleanup release = [&frame] {
      WebPDemuxReleaseIterator(&frame);
    };

    const int64_t row_stride = width_ * channels, bytes = height_ * row_stride;
    ABSL_ASSIGN_OR_RETURN(uint8_t* pixels, AllocatePixels(scratch, bytes));
    // WebPDemux has checked that the frame lies on the canvas.
    if (frame.height != height_ || frame.width != width_)
      std::memset(pixels, 0, bytes);
    const int64_t corner =
        frame.y_offset * row_stride + int64_t{frame.x_offset} * channels;
    if ((channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
            frame.fragment.bytes, frame.fragment.size, pixels + corner,
            bytes - corner, static_cast<int>(row_stride)) == nullptr) {
      return Corrupt(kFormat, "its pixels do not decode");
    }
    return Packed(BytesOf(channels), pixels);
  }

  std::string_view Chunk(const char* type) const {
    WebPChunkIterator found;
    if (WebPDemuxGetChunk(chunks_.get(), type, 1, &found) == 0) return {};
    const std::string_view bytes(
        reinterpret_cast<const char*>(found.chunk.bytes), found.chunk.size);
    WebPDemuxReleaseChunkIterator(&found);
    return bytes;
  }

  std::string_view file_;
  std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks_{nullptr,
                                                               WebPDemuxDelete};
};

}  // namespace

DecoderOr OpenWebp(std::string_view file) { return OpenAs<WebpDecoder>(file); }

}  // namespace headrace::internal
