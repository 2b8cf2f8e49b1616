#include "headrace/datasets/codecs/image/fast_png/fast_png.h"

#include <libdeflate.h>

#include <array>
#include <cstring>
#include <memory>

#include "headrace/datasets/codecs/byte_order.h"
#include "headrace/datasets/codecs/image/fast_png/png_rows.h"

namespace headrace::internal {
namespace {

// What the loops may touch past a row's end.
constexpr int64_t kMargin = 128;

// The data of the adjacent IDAT chunks, joined in `buffer`. It is empty if one
// is cut off or fails its checksum.
std::string_view JoinData(std::string_view chunks, char* buffer) {
  size_t size = 0;
  while (chunks.size() >= 8 && chunks.substr(4, 4) == "IDAT") {
    const size_t length = BigEndianAt(chunks, 0, 4);
    if (length + 12 > chunks.size() ||
        libdeflate_crc32(0, chunks.data() + 4, length + 4) !=
            BigEndianAt(chunks, length + 8, 4))
      return {};
    size += chunks.copy(buffer + size, length, 8);
    chunks.remove_prefix(length + 12);
  }
  return {buffer, size};
}

}  // namespace

absl::StatusOr<std::optional<SampleView>> InflatePng(std::string_view chunks,
                                                     const SampleSpec& spec,
                                                     const Region& region,
                                                     Scratch& scratch) {
  ABSL_ASSIGN_OR_RETURN(std::byte* const joined,
                        scratch.Allocate(std::ssize(chunks)));
  const std::string_view data =
      JoinData(chunks, reinterpret_cast<char*>(joined));
  const int pixel_bytes =
      static_cast<int>(spec.channels()) * SizeOf(spec.dtype);
  const int64_t row_bytes = spec.width() * pixel_bytes,
                filtered_bytes = spec.height() * (row_bytes + 1);
  // One buffer serves: a row of zeros, and then the rows, each of which is
  // written a little before where it is read.
  ABSL_ASSIGN_OR_RETURN(
      std::byte* const memory,
      scratch.Allocate(row_bytes + filtered_bytes + 2 * kMargin));
  uint8_t *const pixels = reinterpret_cast<uint8_t*>(memory) + row_bytes,
                 *const filtered = pixels + kMargin;
  std::memset(memory, 0, row_bytes);
  const std::unique_ptr<libdeflate_decompressor,
                        void (*)(libdeflate_decompressor*)>
      inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (inflater == nullptr ||
      libdeflate_zlib_decompress(inflater.get(), data.data(), data.size(),
                                 filtered, filtered_bytes,
                                 nullptr) != LIBDEFLATE_SUCCESS)
    return std::nullopt;

  // A pixel depends only on those to its left and above, back to a row whose
  // filter looks at none above.
  const auto filter_of = [&](int64_t y) {
    return static_cast<PngFilter>(filtered[y * (row_bytes + 1)]);
  };
  int64_t first = 0;
  for (int64_t y = 0; y < spec.height(); ++y) {
    if (filter_of(y) > PngFilter::kPaeth) return std::nullopt;
    if (y <= region.top && filter_of(y) <= PngFilter::kSub) first = y;
  }
  const PngLoops loops = GetPngLoops();
  for (int64_t y = first; y < region.top + region.height; ++y) {
    uint8_t* const row = pixels + y * row_bytes;
    loops.unfilter(filter_of(y), pixel_bytes,
                   filtered + y * (row_bytes + 1) + 1, row - row_bytes,
                   (region.left + region.width) * pixel_bytes, row);
  }
  return SampleView::Interleaved(
      SampleSpec::Image(spec.dtype, spec.channels(), region.height,
                        region.width),
      pixels + region.top * row_bytes + region.left * pixel_bytes, row_bytes);
}

absl::StatusOr<SampleView> PngAsRgb(const SampleView& stored,
                                    std::string_view palette,
                                    Scratch& scratch) {
  const int64_t height = stored.spec.height(), width = stored.spec.width();
  const int channels = static_cast<int>(stored.spec.channels());
  if (channels == 3) return stored;
  ABSL_ASSIGN_OR_RETURN(std::byte* const rgb,
                        scratch.Allocate(height * width * 3 + kMargin));
  std::array<char, 3 * 256 + 1> colours = {};  // Black past the palette's end.
  palette.copy(colours.data(), colours.size());
  const PngLoops loops = GetPngLoops();
  for (int64_t y = 0; y < height; ++y) {
    const auto* const in =
        reinterpret_cast<const uint8_t*>(stored.data + y * stored.strides[1]);
    auto* const out = reinterpret_cast<uint8_t*>(rgb + y * width * 3);
    if (palette.empty()) {
      loops.to_rgb(channels, in, width, out);
    } else {
      for (int64_t x = 0; x < width; ++x)
        std::memcpy(out + 3 * x, &colours[size_t{3} * in[x]], 4);
    }
  }
  return SampleView::Interleaved(
      SampleSpec::Image(DType::kUInt8, 3, height, width), rgb, width * 3);
}

}  // namespace headrace::internal
