// A TIFF's first page, with Pillow's colours, or the bands of all its pages. As
// in Pillow it is always upright.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "headrace/datasets/codecs/image/decoder.h"
#include "headrace/datasets/codecs/image/orientation.h"
#include "headrace/datasets/codecs/image/tiff_file.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace::internal {
namespace {

using Rgba = std::array<uint8_t, 4>;

class TiffDecoder final : public ImageDecoder {
 public:
  explicit TiffDecoder(std::string_view bytes) : file_(bytes) {}

  absl::Status ReadHeader(Reading reading) {
    ABSL_RETURN_IF_ERROR(file_.Open());
    if (reading == Reading::kColours && file_.photometric() > PHOTOMETRIC_YCBCR)
      return NotRead("a TIFF in Lab or another photometric kind (",
                     file_.photometric(), ")");
    if (reading != Reading::kColours && reading != Reading::kFirstPage &&
        TIFFLastDirectory(file_.handle()) == 0) {
      ABSL_ASSIGN_OR_RETURN(pages_, file_.FindPages());
      if (reading == Reading::kOnlyPage && pages_.size() > 1) {
        return DataLoss("this TIFF has ", pages_.size(),
                        " pages of full size; for an image, pages='channels' "
                        "reads them as channels, and pages='first' reads the "
                        "first alone");
      }
      ABSL_RETURN_IF_ERROR(file_.GoTo(pages_[0]));
    }
    page_ = file_.spec();
    orientation_ = internal::Orientation(file_.Short(TIFFTAG_ORIENTATION));
    height_ = file_.spec().dims[orientation_.transposed() ? 2 : 1];
    width_ = file_.spec().dims[orientation_.transposed() ? 1 : 2];
    uint16_t count = 0, *extras = nullptr;
    if (TIFFGetField(file_.handle(), TIFFTAG_EXTRASAMPLES, &count, &extras) !=
            0 &&
        count > 0) {
      first_extra_ = extras[0];
      ends_in_alpha_ = extras[count - 1] == EXTRASAMPLE_UNASSALPHA;
    }
    return absl::OkStatus();
  }

  SampleSpec StoredSpec() const override {
    return SampleSpec::Image(page_.dtype, page_.channels() * page_count(),
                             height_, width_);
  }

  // Associated alpha does not count: the colours are weighted by it already.
  std::optional<bool> has_alpha() const override {
    return ends_in_alpha_ && page_count() == 1;
  }

  bool is_lossy() const override {
    const uint16_t compression = file_.Short(TIFFTAG_COMPRESSION);
    return compression == COMPRESSION_JPEG ||
           compression == COMPRESSION_OJPEG || compression == COMPRESSION_WEBP;
  }

  int64_t LeastBytes() const override {
    return file_.LeastBytes() * page_count();
  }

  absl::StatusOr<SampleView> DecodeStored(Scratch& scratch) override {
    ABSL_ASSIGN_OR_RETURN(const SampleView stored, page_count() == 1
                                                       ? ReadPage(scratch)
                                                       : ReadAllPages(scratch));
    return orientation_.ToUpright(stored);
  }

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    return DecodeColours(region, 3, scratch);
  }

  absl::StatusOr<SampleView> DecodeRgba(Scratch& scratch) override {
    return DecodeColours({0, 0, height_, width_}, 4, scratch);
  }

 private:
  int64_t page_count() const {
    return std::max<int64_t>(std::ssize(pages_), 1);
  }

  absl::StatusOr<SampleView> ReadPage(Scratch& scratch) {
    ABSL_ASSIGN_OR_RETURN(const SampleView stored, file_.Read(scratch));
    if (file_.photometric() == PHOTOMETRIC_MINISWHITE &&
        stored.spec.dtype == DType::kUInt8 && stored.spec.channels() == 1) {
      auto* const values =
          const_cast<std::byte*>(stored.data);  // It is scratch memory.
      for (int64_t i = 0; i < stored.spec.size(); ++i)
        values[i] ^= static_cast<std::byte>((1 << file_.bits()) - 1);
    }
    return stored;
  }

  absl::StatusOr<SampleView> ReadAllPages(Scratch& scratch) {
    SampleSpec spec = page_;
    spec.dims[0] *= page_count();
    ABSL_ASSIGN_OR_RETURN(std::byte* const planes,
                          scratch.Allocate(spec.byte_size()));
    for (int64_t i = 0; i < page_count(); ++i) {
      ABSL_RETURN_IF_ERROR(file_.GoTo(pages_[i]));
      if (file_.spec() != page_) {
        return DataLoss("this TIFF has pages of ",
                        Describe(page_.dtype, page_.shape()), " and of ",
                        Describe(file_.spec().dtype, file_.spec().shape()),
                        "; pages='first' reads the first alone");
      }
      Scratch own;
      ABSL_ASSIGN_OR_RETURN(const SampleView page, ReadPage(own));
      CopyToRowMajor(page.AsTensor(), planes + i * page_.byte_size());
    }
    return SampleView::RowMajor(spec, planes);
  }

  // The bands that make a colour. Any after them are alpha, or have no meaning.
  absl::StatusOr<int> ColourBands() {
    const int kind = file_.photometric();
    const int64_t bands = file_.spec().channels();
    if (kind == PHOTOMETRIC_RGB && bands >= 3) return 3;
    if (kind == PHOTOMETRIC_SEPARATED && bands >= 4) return 4;
    if (kind == PHOTOMETRIC_PALETTE && file_.bits() <= 8 &&
        file_.spec().dtype == DType::kUInt8 &&
        TIFFGetField(file_.handle(), TIFFTAG_COLORMAP, palette_.data(),
                     &palette_[1], &palette_[2]) != 0)
      return 1;
    if (kind <= PHOTOMETRIC_MINISBLACK &&
        (bands == 1 || (bands == 2 && first_extra_ > 0)))
      return 1;
    return DataLoss("this TIFF has ", bands, " bands of photometric kind ",
                    kind,
                    ", which are no colours; read it with color='unchanged'");
  }

  // Up to 16 unsigned bits span the range of a byte. Any other number is
  // clipped to it.
  template <class T>
  uint8_t ToByte(T value) const {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) <= 2) {
      const int bits = file_.bits();
      return static_cast<uint8_t>(bits >= 8 ? value >> (bits - 8)
                                            : value * 255 / ((1 << bits) - 1));
    } else if constexpr (std::is_arithmetic_v<T>) {
      return value > 0 ? static_cast<uint8_t>(
                             std::min(static_cast<double>(value), 255.0))
                       : 0;
    } else {
      return ToByte(value.ToFloat());
    }
  }

  template <class T>
  Rgba ColourOf(const std::byte* pixel, int64_t band_stride, int bands,
                bool has_alpha) const {
    const auto band = [&](int c) {
      T value;
      std::memcpy(&value, pixel + c * band_stride, sizeof value);
      return ToByte(value);
    };
    Rgba colour = {0, 0, 0, has_alpha ? band(bands) : uint8_t{255}};
    for (int c = 0; c < 3; ++c) {
      colour[c] = palette_[0] != nullptr
                      ? static_cast<uint8_t>(
                            palette_[c][static_cast<uint8_t>(*pixel)] >> 8)
                  : bands == 4 ? UnderInk(band(c), 255 - band(3))
                               : band(bands == 1 ? 0 : c);
      if (first_extra_ == EXTRASAMPLE_ASSOCALPHA)
        colour[c] = static_cast<uint8_t>(
            colour[3] == 0 ? 0 : std::min(colour[c] * 255 / colour[3], 255));
    }
    return colour;
  }

  absl::StatusOr<SampleView> DecodeColours(const Region& region, int channels,
                                           Scratch& scratch) {
    ABSL_ASSIGN_OR_RETURN(const int bands, ColourBands());
    ABSL_ASSIGN_OR_RETURN(SampleView stored, DecodeStored(scratch));
    stored.data +=
        region.top * stored.strides[1] + region.left * stored.strides[2];
    const bool has_alpha = stored.spec.channels() > bands &&
                           first_extra_ != EXTRASAMPLE_UNSPECIFIED;
    const SampleSpec spec =
        SampleSpec::Image(DType::kUInt8, channels, region.height, region.width);
    if (bands == 3 && stored.spec.dtype == DType::kUInt8 && file_.bits() == 8 &&
        first_extra_ != EXTRASAMPLE_ASSOCALPHA && (channels == 3 || has_alpha))
      return SampleView{spec, stored.data, stored.strides};

    ABSL_ASSIGN_OR_RETURN(uint8_t* const pixels,
                          AllocatePixels(scratch, spec.byte_size() + 1));
    VisitDType(stored.spec.dtype, [&]<class T>(T) {
      if constexpr (!IsComplex(kDTypeOf<T>) && !std::is_same_v<T, bool>) {
        uint8_t* out = pixels;
        for (int64_t y = 0; y < region.height; ++y) {
          for (int64_t x = 0; x < region.width; ++x, out += channels) {
            const Rgba colour = ColourOf<T>(
                stored.data + y * stored.strides[1] + x * stored.strides[2],
                stored.strides[0], bands, has_alpha);
            std::memcpy(out, &colour, sizeof colour);
          }
        }
      }
    });
    return SampleView::Interleaved(spec, pixels, region.width * channels);
  }

  TiffFile file_;
  std::vector<tdir_t> pages_;  // Empty if only the first directory is read.
  SampleSpec page_;
  bool ends_in_alpha_ = false;
  internal::Orientation orientation_{1};
  int first_extra_ =
      -1;  // What the first band after the colours is, if the file says.
  std::array<uint16_t*, 3> palette_ = {};
};

}  // namespace

DecoderOr OpenTiff(std::string_view file, Reading reading) {
  return OpenAs<TiffDecoder>(file, reading);
}

}  // namespace headrace::internal
