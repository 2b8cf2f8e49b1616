// PBM, PGM and PPM, as text or binary. It is written here because the format is
// a few numbers, and Netpbm's library ends the process on an error.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/strings/ascii.h"
#include "headrace/datasets/codecs/byte_order.h"
#include "headrace/datasets/codecs/image/decoder.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kFormat = "PNM";

class PnmDecoder final : public ImageDecoder {
 public:
  explicit PnmDecoder(std::string_view file)
      : unread_(file.substr(2)),
        text_(file[1] <= '3'),
        bitmap_(file[1] == '1' || file[1] == '4'),
        channels_(file[1] == '3' || file[1] == '6' ? 3 : 1) {}

  absl::Status ReadHeader() {
    ABSL_ASSIGN_OR_RETURN(width_, ReadNumber());
    ABSL_ASSIGN_OR_RETURN(height_, ReadNumber());
    if (!bitmap_) {
      ABSL_ASSIGN_OR_RETURN(most_, ReadNumber());
      if (most_ < 1 || most_ > 65535)
        return Corrupt(kFormat, "its largest value is ", most_,
                       ", outside 1 to 65535");
    }
    if (unread_.starts_with('#')) SkipComment();
    if (unread_.empty()) return CutOff(kFormat);
    unread_.remove_prefix(1);
    return absl::OkStatus();
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    ABSL_RETURN_IF_ERROR(CheckLength());
    if (!text_ && channels_ == 3 && most_ == 255)
      return RgbView(unread_.data(), row_bytes(), region);

    ABSL_ASSIGN_OR_RETURN(uint8_t* const pixels,
                          AllocatePixels(scratch, height_ * width_ * 3));
    uint8_t* out = pixels;
    ABSL_RETURN_IF_ERROR(ReadValues([&](int64_t value) {
      out = std::fill_n(out, 3 / channels_, ToByte(value));
    }));
    return RgbView(pixels, width_ * 3, region);
  }

  SampleSpec StoredSpec() const override {
    return SampleSpec::Image(most_ > 255 ? DType::kUInt16 : DType::kUInt8,
                             channels_, height_, width_);
  }

  absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) override {
    ABSL_RETURN_IF_ERROR(CheckLength());
    ABSL_ASSIGN_OR_RETURN(uint8_t* const pixels,
                          AllocatePixels(scratch, StoredSpec().byte_size()));
    uint8_t* out = pixels;
    ABSL_RETURN_IF_ERROR(ReadValues([&](int64_t value) {
      *out++ = static_cast<uint8_t>(
          bitmap_ ? 1 - value : value);  // A bitmap stores 1 for black.
      if (most_ > 255) *out++ = static_cast<uint8_t>(value >> 8);
    }));
    return Packed(StoredSpec(), pixels);
  }

 private:
  int sample_bytes() const { return most_ > 255 && !text_ ? 2 : 1; }
  int64_t row_bytes() const {
    return bitmap_ && !text_ ? (width_ + 7) / 8
                             : width_ * channels_ * sample_bytes();
  }

  absl::Status CheckLength() const {
    return std::ssize(unread_) < height_ * row_bytes() ? CutOff(kFormat)
                                                       : absl::OkStatus();
  }

  template <class Take>
  absl::Status ReadValues(const Take& take) {
    const int bytes = sample_bytes();
    const int64_t stride = row_bytes();
    for (int64_t y = 0; y < height_; ++y) {
      for (int64_t i = 0; i < width_ * channels_; ++i) {
        int64_t value;
        if (text_) {
          ABSL_ASSIGN_OR_RETURN(value, ReadNumber(bitmap_ ? 1 : kMaxDigits));
          if (value > most_)
            return Corrupt(kFormat, "the value ", value,
                           " is above its largest, ", most_);
        } else if (bitmap_) {
          value = ByteAt(unread_, y * stride + i / 8) >> (7 - i % 8) & 1;
        } else {
          value = BigEndianAt(unread_, y * stride + i * bytes, bytes);
        }
        take(value);
      }
    }
    return absl::OkStatus();
  }

  static constexpr size_t kMaxDigits = 10;

  // Up to the end of the line.
  void SkipComment() {
    unread_.remove_prefix(
        std::min(unread_.find_first_of("\r\n"), unread_.size()));
  }

  // `max_digits` is 1 for a text bitmap, whose digits need no separator.
  absl::StatusOr<int64_t> ReadNumber(size_t max_digits = kMaxDigits) {
    while (
        (unread_ = absl::StripLeadingAsciiWhitespace(unread_)).starts_with('#'))
      SkipComment();
    if (unread_.empty()) return CutOff(kFormat);
    int64_t value = 0;
    size_t digits = 0;
    while (digits < max_digits && absl::ascii_isdigit(ByteAt(unread_, digits)))
      value = value * 10 + (unread_[digits++] - '0');
    const bool ends = max_digits == 1 || digits == unread_.size() ||
                      unread_[digits] == '#' ||
                      absl::ascii_isspace(unread_[digits]);
    if (digits == 0 || !ends)
      return Corrupt(kFormat, "expected a number, found ",
                     Quoted(unread_.substr(0, 12)));
    unread_.remove_prefix(digits);
    return value;
  }

  uint8_t ToByte(int64_t value) const {
    if (bitmap_) return value == 0 ? 255 : 0;
    if (most_ == 255) return static_cast<uint8_t>(value);
    // Pillow scales grey of more than 8 bits to 16 bits, and all else to 8.
    const bool deep = channels_ == 1 && most_ > 255;
    const double share = static_cast<double>(std::min(value, most_)) /
                         static_cast<double>(most_);
    return static_cast<uint8_t>(deep ? std::lrint(share * 65535) >> 8
                                     : std::lrint(share * 255));
  }

  std::string_view unread_;
  bool text_, bitmap_;
  int channels_;
  int64_t most_ = 1;
};

}  // namespace

DecoderOr OpenPnm(std::string_view file) { return OpenAs<PnmDecoder>(file); }

}  // namespace headrace::internal
