#include "headrace/datasets/codecs/image/orientation.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "headrace/datasets/codecs/byte_order.h"

namespace headrace::internal {
namespace {

std::optional<uint32_t> FromExif(std::string_view tiff) {
  constexpr uint32_t kOrientationTag = 0x112, kShort = 3, kLong = 4;
  constexpr size_t kEntryBytes = 12;
  constexpr std::string_view kPrefix("Exif\0\0", 6);
  while (tiff.starts_with(kPrefix)) tiff.remove_prefix(kPrefix.size());
  if (!tiff.starts_with("II") && !tiff.starts_with("MM")) return std::nullopt;
  const auto read = tiff[0] == 'I' ? LittleEndianAt : BigEndianAt;

  const size_t directory = read(tiff, 4, 4);
  size_t entry = directory + 2;
  for (uint32_t left = read(tiff, directory, 2);
       left > 0 && entry + kEntryBytes <= tiff.size();
       --left, entry += kEntryBytes) {
    const uint32_t type = read(tiff, entry + 2, 2);
    if (read(tiff, entry, 2) == kOrientationTag &&
        (type == kShort || type == kLong))
      return read(tiff, entry + 8, type == kShort ? 2 : 4);
  }
  return std::nullopt;
}

uint32_t FromXmp(std::string_view xmp) {
  for (const std::string_view key :
       {"tiff:Orientation=\"", "tiff:Orientation>"}) {
    if (const size_t at = xmp.find(key); at != std::string_view::npos)
      return ByteAt(xmp, at + key.size()) - '0';
  }
  return 1;
}

}  // namespace

int ParseOrientation(std::string_view exif, std::string_view xmp) {
  const uint32_t code = FromExif(exif).value_or(FromXmp(xmp));
  return code >= 1 && code <= 8 ? static_cast<int>(code) : 1;
}

Region Orientation::ToStored(const Region& upright, int64_t height,
                             int64_t width) const {
  Region stored = transposed_ ? Region{upright.left, upright.top, upright.width,
                                       upright.height}
                              : upright;
  if (rows_reversed_) stored.top = height - stored.top - stored.height;
  if (columns_reversed_) stored.left = width - stored.left - stored.width;
  return stored;
}

SampleView Orientation::ToUpright(SampleView stored) const {
  const auto reverse = [&stored](int axis) {
    stored.data += (stored.spec.dims[axis] - 1) * stored.strides[axis];
    stored.strides[axis] = -stored.strides[axis];
  };
  if (rows_reversed_) reverse(1);
  if (columns_reversed_) reverse(2);
  if (transposed_) {
    std::swap(stored.spec.dims[1], stored.spec.dims[2]);
    std::swap(stored.strides[1], stored.strides[2]);
  }
  return stored;
}

}  // namespace headrace::internal
