// BMP: 1 to 32 bits, with a palette, bit fields or run lengths. It is written
// here because the format has no library of its own, and the general libraries
// that read it round 16-bit colours differently from Pillow.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "absl/types/span.h"
#include "headrace/datasets/codecs/byte_order.h"
#include "headrace/datasets/codecs/image/decoder.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kFormat = "BMP";
constexpr size_t kFileHeaderBytes = 14;

enum Compression : uint32_t {
  kNone = 0,
  kRuns8 = 1,
  kRuns4 = 2,
  kBitFields = 3
};

// Entry `x` of a row of 1-, 4- or 8-bit indices.
uint8_t IndexAt(std::string_view row, int64_t x, int bits) {
  return ByteAt(row, x * bits / 8) >> (8 - bits - x * bits % 8) &
         ((1 << bits) - 1);
}

class BmpDecoder final : public ImageDecoder {
 public:
  explicit BmpDecoder(std::string_view file) : file_(file) {}

  absl::Status ReadHeader() {
    const size_t header_bytes = Field(14, 4);
    if (file_.size() < kFileHeaderBytes + 4) return CutOff(kFormat);
    if (!IsOneOf(header_bytes, {12, 40, 52, 56, 64, 108, 124}))
      return Corrupt(kFormat, "no version has a header of ", header_bytes,
                     " bytes");
    const size_t header_end = kFileHeaderBytes + header_bytes;
    if (file_.size() < header_end) return CutOff(kFormat);

    const bool os2 = header_bytes == 12;
    width_ = os2 ? Field(18, 2) : Field(18, 4);
    const int64_t height =
        static_cast<int32_t>(os2 ? Field(20, 2) : Field(22, 4));
    top_down_ = height < 0;
    height_ = std::abs(height);
    bits_ = static_cast<int>(Field(os2 ? 24 : 28, 2));
    compression_ = os2 ? kNone : Field(30, 4);
    const bool known =
        (compression_ == kNone && IsOneOf(bits_, {1, 4, 8, 16, 24, 32})) ||
        (compression_ == kRuns8 && bits_ == 8) ||
        (compression_ == kRuns4 && bits_ == 4) ||
        (compression_ == kBitFields && IsOneOf(bits_, {16, 24, 32}));
    if (!known)
      return NotRead("a BMP of ", bits_, " bits with compression ",
                     compression_);

    size_t tables_end = header_end;
    if (bits_ <= 8) {
      const size_t entry_bytes = os2 ? 3 : 4;
      const size_t stated = os2 ? 0 : Field(46, 4);
      const size_t colours = stated != 0 ? stated : size_t{1} << bits_;
      tables_end += colours * entry_bytes;
      for (size_t i = 0; i < std::min(colours, palette_.size()); ++i)
        palette_[i] = Field(header_end + i * entry_bytes, 3);
    } else {
      ABSL_RETURN_IF_ERROR(ReadMasks());
      if (compression_ == kBitFields && header_bytes == 40) tables_end += 12;
    }
    // Some writers leave the offset out, or forget the palette in it.
    const size_t offset = Field(10, 4) == 0 || Field(10, 4) == header_end
                              ? tables_end
                              : Field(10, 4);
    if (offset > file_.size()) return CutOff(kFormat);
    data_ = file_.substr(offset);
    return absl::OkStatus();
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    return DecodeBands(region, masks_, scratch);
  }

  absl::StatusOr<SampleView> DecodeRgba(Scratch& scratch) override {
    return alpha_mask_ != 0 ? DecodeStored(scratch)
                            : ImageDecoder::DecodeRgba(scratch);
  }

  // Runs may skip whole rows, so theirs is only a generous bound. Other rows
  // are measured before any memory is taken.
  int64_t LeastBytes() const override {
    return compression_ == kRuns8 || compression_ == kRuns4
               ? height_ * width_ / 8192
               : 0;
  }

  SampleSpec StoredSpec() const override {
    return BytesOf(bits_ <= 8 ? 1 : alpha_mask_ != 0 ? 4 : 3);
  }

  absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) override {
    for (uint32_t i = 0; i < palette_.size(); ++i) palette_[i] = i * 0x010101;
    const std::array masks = {masks_[0], masks_[1], masks_[2], alpha_mask_};
    return DecodeBands(
        {0, 0, height_, width_},
        absl::MakeConstSpan(masks).first(StoredSpec().channels()), scratch);
  }

 private:
  absl::StatusOr<SampleView> DecodeBands(const Region& region,
                                         absl::Span<const uint32_t> masks,
                                         Scratch& scratch) {
    const SampleSpec spec = SampleSpec::Image(DType::kUInt8, std::ssize(masks),
                                              region.height, region.width);
    std::string_view rows = data_;
    int bits = bits_;
    int64_t stride = (width_ * bits + 31) / 32 * 4;
    if (compression_ == kRuns8 || compression_ == kRuns4) {
      ABSL_ASSIGN_OR_RETURN(rows, ExpandRuns(scratch));
      bits = 8;
      stride = width_;
    }
    if (std::ssize(rows) < (height_ - 1) * stride + (width_ * bits + 7) / 8)
      return CutOff(kFormat);

    ABSL_ASSIGN_OR_RETURN(uint8_t* const pixels,
                          AllocatePixels(scratch, spec.byte_size()));
    uint8_t* out = pixels;
    for (int64_t y = region.top; y < region.top + region.height; ++y) {
      const std::string_view row =
          rows.substr((top_down_ ? y : height_ - 1 - y) * stride);
      for (int64_t x = region.left; x < region.left + region.width; ++x) {
        const uint32_t pixel =
            bits <= 8 ? palette_[IndexAt(row, x, bits)]
                      : LittleEndianAt(row, x * bits / 8, bits / 8);
        for (const uint32_t mask : masks) {
          const int shift = std::countr_zero(mask);
          const uint32_t value = (pixel & mask) >> shift, most = mask >> shift;
          *out++ =
              static_cast<uint8_t>(most == 255 ? value : value * 255 / most);
        }
      }
    }
    return SampleView::Interleaved(spec, pixels,
                                   region.width * spec.channels());
  }

  static bool IsOneOf(size_t value, std::initializer_list<size_t> values) {
    return std::ranges::find(values, value) != values.end();
  }

  uint32_t Field(size_t at, int bytes) const {
    return LittleEndianAt(file_, at, bytes);
  }

  absl::Status ReadMasks() {
    if (bits_ == 16) masks_ = {0x7c00, 0x3e0, 0x1f};
    const std::array stated = {Field(54, 4), Field(58, 4), Field(62, 4)};
    if (compression_ != kBitFields || stated == std::array<uint32_t, 3>{})
      return absl::OkStatus();
    for (const uint32_t mask : stated) {
      const uint32_t most = mask == 0 ? 0 : mask >> std::countr_zero(mask);
      if (most == 0 || most > 0xffff || !std::has_single_bit(most + 1))
        return Corrupt(kFormat, "0x", absl::Hex(mask), " is no colour mask");
    }
    masks_ = stated;
    if (Field(14, 4) >= 56 && bits_ == 32 &&
        IsOneOf(Field(66, 4), {0xff, 0xff000000}))
      alpha_mask_ = Field(66, 4);
    return absl::OkStatus();
  }

  // Expands the run lengths to one palette index for each pixel. Pixels that
  // the runs skip get index 0.
  absl::StatusOr<std::string_view> ExpandRuns(Scratch& scratch) const {
    enum Escape : uint32_t { kEndOfRow, kEndOfImage, kMove };
    ABSL_ASSIGN_OR_RETURN(uint8_t* indices,
                          AllocatePixels(scratch, height_ * width_));
    std::memset(indices, 0, height_ * width_);
    int64_t x = 0, y = 0;
    const auto put = [&](uint8_t index) {
      if (x < width_) indices[y * width_ + x++] = index;
    };
    for (size_t at = 0; y * width_ + x < height_ * width_;) {
      if (at + 2 > data_.size()) return CutOff(kFormat);
      const uint32_t count = ByteAt(data_, at), code = ByteAt(data_, at + 1);
      at += 2;
      if (count > 0) {
        for (uint32_t i = 0; i < count; ++i)
          put(IndexAt(data_.substr(at - 1), i % (8 / bits_), bits_));
      } else if (code == kEndOfRow) {
        x = 0;
        ++y;
      } else if (code == kEndOfImage) {
        break;
      } else {
        const size_t bytes = code == kMove ? 2 : (code * bits_ + 7) / 8;
        if (at + bytes > data_.size()) return CutOff(kFormat);
        if (code == kMove) {
          x = std::min(x + ByteAt(data_, at), width_);
          y += ByteAt(data_, at + 1);
        } else {
          for (uint32_t i = 0; i < code; ++i)
            put(IndexAt(data_.substr(at), i, bits_));
        }
        at += bytes + bytes % 2;
      }
    }
    return std::string_view(reinterpret_cast<const char*>(indices),
                            height_ * width_);
  }

  std::string_view file_, data_;
  bool top_down_ = false;
  int bits_ = 0;
  uint32_t compression_ = kNone;
  std::array<uint32_t, 3> masks_ = {0xff0000, 0xff00, 0xff};
  uint32_t alpha_mask_ = 0;
  std::array<uint32_t, 256> palette_ = {};
};

}  // namespace

DecoderOr OpenBmp(std::string_view file) { return OpenAs<BmpDecoder>(file); }

}  // namespace headrace::internal
