#include "headrace/datasets/codecs/image/tiff_file.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include "headrace/datasets/codecs/image/decoder.h"

namespace headrace::internal {
namespace {

constexpr std::string_view kFormat = "TIFF";

// A block may be this large whatever its image's size: tiles reach past the
// edges.
constexpr int64_t kModestBlock = 64 << 20;

std::optional<DType> DTypeOf(int format, int bits) {
  const DTypeKind kind = format == SAMPLEFORMAT_IEEEFP ? DTypeKind::kFloat
                         : format == SAMPLEFORMAT_INT  ? DTypeKind::kSigned
                                                       : DTypeKind::kUnsigned;
  if (format > SAMPLEFORMAT_VOID || bits < 1) return std::nullopt;
  if (kind == DTypeKind::kUnsigned && bits < 16)
    return bits <= 8 ? DType::kUInt8 : DType::kUInt16;
  for (const DTypeInfo& each : kDTypes) {
    if (KindOf(each.value) == kind && SizeOf(each.value) * 8 == bits &&
        each.value != DType::kBFloat16)
      return each.value;
  }
  return std::nullopt;
}

int KeepError(TIFF* /*tiff*/, void* error, const char* /*module*/,
              const char* format, va_list arguments) {
  char text[256];
  std::vsnprintf(text, sizeof text, format, arguments);
  *static_cast<std::string*>(error) = text;
  return 1;
}

}  // namespace

TiffFile::~TiffFile() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
}

absl::Status TiffFile::Failure() const {
  return Corrupt(kFormat,
                 error_.empty() ? "it does not decode" : Printable(error_));
}

uint16_t TiffFile::Short(uint32_t tag) const {
  uint16_t value = 0;
  TIFFGetFieldDefaulted(tiff_, tag, &value);
  return value;
}

absl::Status TiffFile::Open() {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (options == nullptr)
    return absl::ResourceExhaustedError("cannot allocate a TIFF decoder");
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepError, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(),
      [](TIFF*, void*, const char*, const char*, va_list) { return 1; },
      nullptr);
  // Its tables and buffers have sizes that the file merely claims.
  TIFFOpenOptionsSetMaxSingleMemAlloc(
      options.get(), 4 * kModestBlock + 8 * std::ssize(bytes_));
  tiff_ = TIFFClientOpenExt(
      "file", "r", this,
      [](thandle_t self, void* out, tmsize_t count) -> tmsize_t {
        auto& file = *static_cast<TiffFile*>(self);
        if (file.position_ > file.bytes_.size()) return 0;
        const size_t given =
            file.bytes_.copy(static_cast<char*>(out), count, file.position_);
        file.position_ += given;
        return static_cast<tmsize_t>(given);
      },
      [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; },
      [](thandle_t self, toff_t offset, int from) -> toff_t {
        auto& file = *static_cast<TiffFile*>(self);
        return file.position_ =
                   offset + (from == SEEK_CUR   ? file.position_
                             : from == SEEK_END ? file.bytes_.size()
                                                : 0);
      },
      [](thandle_t) { return 0; },
      [](thandle_t self) -> toff_t {
        return static_cast<TiffFile*>(self)->bytes_.size();
      },
      [](thandle_t self, void** base, toff_t* size) {
        const std::string_view bytes = static_cast<TiffFile*>(self)->bytes_;
        *base = const_cast<char*>(bytes.data());  // It is only read.
        *size = bytes.size();
        return 1;
      },
      [](thandle_t, void*, toff_t) {}, options.get());
  return tiff_ == nullptr ? Failure() : ReadTags();
}

absl::StatusOr<std::vector<tdir_t>> TiffFile::FindPages() {
  std::vector<tdir_t> pages;
  uint64_t full_size = 0;
  do {
    uint32_t kind = 0, height = 0, width = 0;
    TIFFGetField(tiff_, TIFFTAG_SUBFILETYPE, &kind);
    TIFFGetField(tiff_, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff_, TIFFTAG_IMAGEWIDTH, &width);
    // Not every writer marks its thumbnails.
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0 &&
        uint64_t{height} * width >= full_size) {
      if (pages.empty()) full_size = uint64_t{height} * width;
      pages.push_back(TIFFCurrentDirectory(tiff_));
    }
    error_.clear();
  } while (TIFFReadDirectory(tiff_) != 0);
  if (!error_.empty())
    return Corrupt(kFormat, "a later page is damaged (", Printable(error_),
                   "); for an image, pages='first' reads the first alone");
  if (pages.empty()) pages.push_back(0);
  return pages;
}

absl::Status TiffFile::GoTo(tdir_t directory) {
  if (TIFFSetDirectory(tiff_, directory) == 0) return Failure();
  const absl::Status status = ReadTags();
  // No other decoder would read the same page.
  return status.ok() ? status : DataLoss(status.message());
}

int64_t TiffFile::LeastBytes() const {
  const int64_t bytes = spec_.size() * bits_ / 8;
  switch (Short(TIFFTAG_COMPRESSION)) {
    case COMPRESSION_NONE:
      return bytes / 4;  // Chroma may be subsampled.
    case COMPRESSION_CCITTFAX3:
    case COMPRESSION_CCITTFAX4:
      return spec_.height() / 8;  // A row takes a bit, however long it is.
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_JPEG:
    case COMPRESSION_LZW:
    case COMPRESSION_PACKBITS:
      return bytes >> 12;
    default:
      return bytes >> 16;
  }
}

absl::Status TiffFile::ReadTags() {
  if (const uint16_t compression = Short(TIFFTAG_COMPRESSION);
      TIFFIsCODECConfigured(compression) == 0)
    return NotRead("a TIFF with compression ", compression);
  photometric_ = PHOTOMETRIC_MINISWHITE;
  needs_conversion_ = false;
  uint32_t height = 0, width = 0;
  TIFFGetField(tiff_, TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField(tiff_, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField(tiff_, TIFFTAG_PHOTOMETRIC, &photometric_);
  bits_ = Short(TIFFTAG_BITSPERSAMPLE);
  is_planar_ = Short(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const std::optional<DType> dtype =
      DTypeOf(Short(TIFFTAG_SAMPLEFORMAT), bits_);
  if (!dtype)
    return NotRead("a TIFF of ", bits_, " bits in sample format ",
                   Short(TIFFTAG_SAMPLEFORMAT));
  spec_ =
      SampleSpec::Image(*dtype, Short(TIFFTAG_SAMPLESPERPIXEL), height, width);
  if (spec_.channels() < 1) return Corrupt(kFormat, "it has no bands");
  if (photometric_ != PHOTOMETRIC_YCBCR) return absl::OkStatus();
  photometric_ = PHOTOMETRIC_RGB;
  needs_conversion_ =
      Short(TIFFTAG_COMPRESSION) != COMPRESSION_JPEG || is_planar_;
  if (needs_conversion_) {
    spec_ = SampleSpec::Image(DType::kUInt8, 3, height, width);
    bits_ = 8;
  } else if (TIFFSetField(tiff_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB) ==
             0) {
    return Failure();
  }
  return absl::OkStatus();
}

// Values of an odd width are packed with their highest bit first.
void TiffFile::Unpack(const std::byte* in, int64_t count,
                      std::byte* out) const {
  const int size = SizeOf(spec_.dtype);
  if (bits_ == 8 * size) {
    std::copy_n(in, count * size, out);
    return;
  }
  uint32_t pending = 0;
  for (int held = 0; count-- > 0; out += size) {
    for (; held < bits_; held += 8)
      pending = pending << 8 | static_cast<uint8_t>(*in++);
    held -= bits_;
    const uint32_t value = pending >> held & ((1u << bits_) - 1);
    std::memcpy(out, &value, size);
  }
}

// A strip is a tile as wide as the image.
absl::Status TiffFile::ReadBlocks(std::byte* out, Scratch& scratch) {
  const bool is_tiled = TIFFIsTiled(tiff_) != 0;
  const int64_t height = spec_.height(), width = spec_.width();
  const int64_t planes = is_planar_ ? spec_.channels() : 1,
                together = spec_.channels() / planes;
  const int64_t pixel_bytes = together * SizeOf(spec_.dtype);
  uint32_t rows = 0, columns = static_cast<uint32_t>(width);
  TIFFGetFieldDefaulted(
      tiff_, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &rows);
  if (is_tiled) TIFFGetField(tiff_, TIFFTAG_TILEWIDTH, &columns);
  const int64_t row_bytes = (int64_t{columns} * together * bits_ + 7) / 8;
  const int64_t block_bytes =
      is_tiled ? TIFFTileSize(tiff_) : TIFFStripSize(tiff_);
  if (rows == 0 || columns == 0 || block_bytes <= 0) return Failure();
  if (block_bytes > std::max(kModestBlock, 2 * spec_.byte_size()))
    return Corrupt(kFormat, "it claims tiles of ", block_bytes,
                   " bytes, for an image of ", spec_.byte_size());
  ABSL_ASSIGN_OR_RETURN(std::byte* const block, scratch.Allocate(block_bytes));

  // Damage may show only at the end of a tile's codes, or in their checksum, so
  // the rows below the image are decoded too.
  const bool reads_all =
      is_tiled && Short(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
  uint32_t number = 0;
  for (int64_t plane = 0; plane < planes; ++plane) {
    for (int64_t top = 0; top < height; top += rows) {
      const int64_t used_rows = std::min<int64_t>(rows, height - top);
      if (used_rows > block_bytes / row_bytes)
        return Corrupt(kFormat, "its sizes disagree");
      for (int64_t left = 0; left < width; left += columns) {
        // Some codecs leave what a damaged file lacks unwritten.
        std::fill_n(block, used_rows * row_bytes, std::byte{0});
        if ((is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                tiff_, number++, block,
                reads_all ? block_bytes : used_rows * row_bytes) <
            used_rows * row_bytes)
          return Failure();
        for (int64_t y = 0; y < used_rows; ++y) {
          Unpack(
              block + y * row_bytes,
              std::min<int64_t>(columns, width - left) * together,
              out + ((plane * height + top + y) * width + left) * pixel_bytes);
        }
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<SampleView> TiffFile::Read(Scratch& scratch) {
  const int64_t height = spec_.height(), width = spec_.width();
  ABSL_ASSIGN_OR_RETURN(
      std::byte* const out,
      scratch.Allocate(needs_conversion_ ? height * width * 4
                                         : spec_.byte_size()));
  if (!needs_conversion_) {
    ABSL_RETURN_IF_ERROR(ReadBlocks(out, scratch));
    return is_planar_ ? SampleView::RowMajor(spec_, out)
                      : SampleView::Interleaved(spec_, out,
                                                spec_.byte_size() / height);
  }
  std::fill_n(out, height * width * 4, std::byte{0});
  // Asking for the file's own orientation leaves the pixels as they are stored.
  if (TIFFReadRGBAImageOriented(tiff_, width, height,
                                reinterpret_cast<uint32_t*>(out),
                                Short(TIFFTAG_ORIENTATION), 1) == 0)
    return Failure();
  return SampleView{spec_, out, {1, width * 4, 4}};
}

}  // namespace headrace::internal
