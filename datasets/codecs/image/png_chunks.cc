#include "headrace/datasets/codecs/image/png_chunks.h"

#include <zlib.h>

#include <algorithm>
#include <cstddef>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "headrace/datasets/codecs/byte_order.h"
#include "headrace/datasets/codecs/image/orientation.h"

namespace headrace::internal {
namespace {

// The data of the first chunk of this type that starts with `prefix`, or empty.
std::string_view FindChunk(std::string_view file, std::string_view type,
                           std::string_view prefix = "") {
  for (size_t at = 8; at + 8 <= file.size();) {
    const size_t length = BigEndianAt(file, at, 4);
    const std::string_view data = file.substr(at + 8, length);
    if (file.substr(at + 4, 4) == type && data.starts_with(prefix))
      return data.substr(prefix.size());
    at += length + 12;
  }
  return {};
}

// What follows the first `count` separators.
std::string_view After(std::string_view text, char separator, int count) {
  while (count-- > 0)
    text.remove_prefix(std::min(text.find(separator), text.size() - 1) + 1);
  return text;
}

// As much as Pillow inflates of a text, or up to any damage.
std::string Inflate(std::string_view packed) {
  uLongf size = 1 << 20;
  std::string text(size, '\0');
  uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
             reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  text.resize(size);
  return text;
}

// The value of `keyword`, from any of the three kinds of text chunk.
std::string FindText(std::string_view file, std::string keyword) {
  keyword += '\0';
  if (const auto data = FindChunk(file, "zTXt", keyword); !data.empty())
    return Inflate(data.substr(1));
  // Two bytes tell its compression. A language and a translation follow.
  if (const auto data = FindChunk(file, "iTXt", keyword); data.size() > 2) {
    const std::string_view text = After(data.substr(2), '\0', 2);
    return data[0] != 0 ? Inflate(text) : std::string(text);
  }
  return std::string(FindChunk(file, "tEXt", keyword));
}

}  // namespace

int PngExifOrientation(std::string_view file) {
  return ParseOrientation(FindChunk(file, "eXIf"), "");
}

int PngOrientation(std::string_view file) {
  std::string exif(FindChunk(file, "eXIf"));
  if (exif.empty()) exif = FindText(file, "exif");
  if (exif.empty()) {
    // ImageMagick writes an empty line, a name, a length, and then hex digits.
    std::string hex(After(FindText(file, "Raw profile type exif"), '\n', 3));
    std::erase_if(hex, absl::ascii_isspace);
    if (!absl::HexStringToBytes(hex, &exif)) exif.clear();
  }
  return ParseOrientation(exif, FindText(file, "XML:com.adobe.xmp"));
}

}  // namespace headrace::internal
