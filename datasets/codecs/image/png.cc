// PNG, through libpng.

#include <png.h>

#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "headrace/datasets/codecs/image/bytes.h"
#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/orientation.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kFormat = "PNG";

// The data of the first chunk of this type that starts with `prefix`, or empty.
// libpng would have to decode the pixels to reach a chunk that follows them.
std::string_view FindChunk(std::string_view file, std::string_view type,
                           std::string_view prefix = "") {
  for (size_t at = 8; at + 8 <= file.size();) {
    const size_t length = BigEndianAt(file, at, 4);
    const std::string_view data = file.substr(at + 8, length);
    if (file.substr(at + 4, 4) == type && data.starts_with(prefix)) return data;
    at += length + 12;
  }
  return {};
}

class PngDecoder final : public ImageDecoder {
 public:
  explicit PngDecoder(std::string_view file) : file_(file), unread_(file) {}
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
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      // No ancillary chunk changes the pixels, and some are costly to inflate.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(png_, info_);
      height_ = png_get_image_height(png_, info_);
      width_ = png_get_image_width(png_, info_);
    });
  }

  int Orientation() const override {
    return ParseOrientation(FindChunk(file_, "eXIf"),
                            FindChunk(file_, "iTXt", "XML:com.adobe.xmp"));
  }

  // Decodes every row, so that corruption outside `region` is an error too.
  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    const int64_t row_stride = width_ * 3;
    ABSL_ASSIGN_OR_RETURN(uint8_t* pixels,
                          AllocateBytes(scratch, height_ * row_stride));
    ABSL_RETURN_IF_ERROR(Call([&] {
      png_set_expand(png_);
      png_set_strip_16(png_);
      png_set_strip_alpha(png_);
      png_set_gray_to_rgb(png_);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      if (png_get_rowbytes(png_, info_) != static_cast<size_t>(row_stride))
        png_error(png_, "its pixels do not convert to RGB");
      for (int pass = 0; pass < passes; ++pass) {
        for (int64_t y = 0; y < height_; ++y)
          png_read_row(png_, pixels + y * row_stride, nullptr);
      }
    }));
    return RgbView(pixels, row_stride, region);
  }

 private:
  static void Read(png_structp png, png_bytep out, size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (count > self.unread_.size()) {
      self.error_ = CutOff(kFormat);
      png_longjmp(png, 1);
    }
    std::memcpy(out, self.unread_.data(), count);
    self.unread_.remove_prefix(count);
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
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  absl::Status error_;
};

}  // namespace

DecoderOr OpenPng(std::string_view file) { return OpenAs<PngDecoder>(file); }

}  // namespace headrace::internal
