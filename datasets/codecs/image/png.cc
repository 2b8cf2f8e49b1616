// PNG, through libpng. The commonest kinds have a faster path to the same
// bytes.

#include <png.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/datasets/codecs/byte_order.h"
#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/fast_png/fast_png.h"
#include "headrace/datasets/codecs/image/png_chunks.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kFormat = "PNG";

// Whether the file ends within a chunk's data.
bool EndsWithinChunk(std::string_view file) {
  size_t at = 8;
  while (at + 8 <= file.size()) at += BigEndianAt(file, at, 4) + size_t{12};
  return at > file.size() + 4;
}

class PngDecoder final : public ImageDecoder {
 public:
  explicit PngDecoder(std::string_view file)
      : file_(file), unread_(file), ends_within_chunk_(EndsWithinChunk(file)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() override { png_destroy_read_struct(&png_, &info_, nullptr); }

  absl::Status ReadHeader() {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, Abandon,
                                  [](png_structp, png_const_charp) {});
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr)
      return absl::ResourceExhaustedError("cannot allocate a PNG decoder");
    return Call([this] {
      png_set_read_fn(png_, this, Read);
      // Some encoders state a smaller window than they use.
      png_set_option(png_, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      // No ancillary chunk changes the pixels, and some are costly to inflate.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(png_, info_);
      height_ = png_get_image_height(png_, info_);
      width_ = png_get_image_width(png_, info_);
    });
  }

  int Orientation() const override { return PngOrientation(file_); }

  // A byte of deflate stands for at most 1032.
  int64_t LeastBytes() const override {
    return height_ * static_cast<int64_t>(png_get_rowbytes(png_, info_)) / 1032;
  }

  int TorchvisionOrientation() const override {
    return PngExifOrientation(file_);
  }

  // Decodes every row, so that corruption outside `region` is an error too.
  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    if (png_get_bit_depth(png_, info_) == 8) {
      ABSL_ASSIGN_OR_RETURN(const std::optional<SampleView> stored,
                            DecodeFast(region, scratch));
      if (stored) return PngAsRgb(*stored, Palette(), scratch);
    }
    ABSL_ASSIGN_OR_RETURN(const uint8_t* pixels,
                          ReadRows(width_ * 3, scratch, [this] {
                            png_set_strip_alpha(png_);
                            png_set_expand(png_);
                            png_set_strip_16(png_);
                            png_set_gray_to_rgb(png_);
                          }));
    return RgbView(pixels, width_ * 3, region);
  }

  absl::StatusOr<SampleView> DecodeRgba(Scratch& scratch) override {
    if (StoredSpec() == BytesOf(4)) return DecodeStored(scratch);
    ABSL_ASSIGN_OR_RETURN(const uint8_t* pixels,
                          ReadRows(width_ * 4, scratch, [this] {
                            png_set_expand(png_);
                            png_set_strip_16(png_);
                            png_set_gray_to_rgb(png_);
                            png_set_add_alpha(png_, 255, PNG_FILLER_AFTER);
                          }));
    return Packed(BytesOf(4), pixels);
  }

  bool has_palette() const override {
    return png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE;
  }

  SampleSpec StoredSpec() const override {
    return SampleSpec::Image(
        png_get_bit_depth(png_, info_) == 16 ? DType::kUInt16 : DType::kUInt8,
        png_get_channels(png_, info_), height_, width_);
  }

  absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) override {
    const SampleSpec spec = StoredSpec();
    ABSL_ASSIGN_OR_RETURN(const std::optional<SampleView> stored,
                          DecodeFast({0, 0, height_, width_}, scratch));
    if (stored && spec.dtype == DType::kUInt8) return *stored;
    if (stored) {
      ABSL_ASSIGN_OR_RETURN(std::byte* const memory,
                            scratch.Allocate(spec.byte_size()));
      const auto* const big_endian =
          reinterpret_cast<const uint16_t*>(stored->data);
      std::transform(big_endian, big_endian + spec.size(),
                     reinterpret_cast<uint16_t*>(memory),
                     [](uint16_t value) { return std::rotl(value, 8); });
      return Packed(spec, memory);
    }
    ABSL_ASSIGN_OR_RETURN(const uint8_t* pixels,
                          ReadRows(spec.byte_size() / height_, scratch, [this] {
                            png_set_packing(png_);
                            png_set_swap(png_);
                          }));
    return Packed(spec, pixels);
  }

 private:
  absl::StatusOr<std::optional<SampleView>> DecodeFast(const Region& region,
                                                       Scratch& scratch) const {
    if (png_get_bit_depth(png_, info_) < 8 ||
        png_get_interlace_type(png_, info_) != PNG_INTERLACE_NONE)
      return std::nullopt;
    // libpng has read the length and the name of the first IDAT.
    return InflatePng(file_.substr(file_.size() - unread_.size() - 8),
                      StoredSpec(), region, scratch);
  }

  std::string_view Palette() const {
    png_colorp colours = nullptr;
    int count = 0;
    if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE)
      png_get_PLTE(png_, info_, &colours, &count);
    return {reinterpret_cast<const char*>(colours), count * sizeof(png_color)};
  }

  // `convert` asks libpng for rows of `row_stride` bytes.
  template <class Convert>
  absl::StatusOr<uint8_t*> ReadRows(int64_t row_stride, Scratch& scratch,
                                    const Convert& convert) {
    ABSL_ASSIGN_OR_RETURN(uint8_t* pixels,
                          AllocatePixels(scratch, height_ * row_stride));
    const absl::Status status = Call([&] {
      png_set_read_user_transform_fn(png_, CountRow);
      convert();
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      if (png_get_rowbytes(png_, info_) != static_cast<size_t>(row_stride))
        png_error(png_, "its pixels do not convert");
      for (int pass = 0; pass < passes; ++pass) {
        for (int64_t y = 0; y < height_; ++y)
          png_read_row(png_, pixels + y * row_stride, nullptr);
      }
    });
    // libpng reads on to the checksums. Pillow stops at the last pixel, so a
    // file that is cut off after it still opens.
    if (!status.ok() && !(ran_out_ && rows_read_ == StoredRows()))
      return status;
    return pixels;
  }

  // Over all passes of an interlaced image.
  int64_t StoredRows() const {
    if (png_get_interlace_type(png_, info_) == PNG_INTERLACE_NONE)
      return height_;
    int64_t rows = 0;
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; ++pass) {
      if (PNG_PASS_COLS(width_, pass) > 0) rows += PNG_PASS_ROWS(height_, pass);
    }
    return rows;
  }

  static void CountRow(png_structp png, png_row_infop, png_bytep) {
    ++static_cast<PngDecoder*>(png_get_io_ptr(png))->rows_read_;
  }

  static void Read(png_structp png, png_bytep out, size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (count > self.unread_.size()) {
      self.error_ = CutOff(kFormat);
      self.ran_out_ = true;
      png_longjmp(png, 1);
    }
    std::memcpy(out, self.unread_.data(), count);
    self.unread_.remove_prefix(count);
    // libpng asks for whole buffers, and so would miss the last bytes there
    // are.
    if (self.ends_within_chunk_ && self.unread_.size() < PNG_IDAT_READ_SIZE)
      png_set_compression_buffer_size(png, 1);
  }

  [[noreturn]] static void Abandon(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ =
        Corrupt(kFormat, Printable(message));
    png_longjmp(png, 1);
  }

  // An error longjmps out of `calls`, so it must hold nothing with a
  // destructor.
  template <class Calls>
  absl::Status Call(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) return error_;
    calls();
    return absl::OkStatus();
  }

  std::string_view file_, unread_;
  const bool ends_within_chunk_;
  bool ran_out_ = false;
  int64_t rows_read_ = 0;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  absl::Status error_;
};

}  // namespace

DecoderOr OpenPng(std::string_view file) { return OpenAs<PngDecoder>(file); }

}  // namespace headrace::internal
