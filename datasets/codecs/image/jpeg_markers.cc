#include "headrace/datasets/codecs/image/jpeg_markers.h"

#include <cstddef>
#include <cstdint>

#include "headrace/datasets/codecs/byte_order.h"

namespace headrace::internal {
namespace {

constexpr uint32_t kFirstRestart = 0xd0, kLastRestart = 0xd7,
                   kEndOfImage = 0xd9, kStartOfScan = 0xda, kApp1 = 0xe1;

// The next marker that starts a segment or ends the image, or 0 if there is
// none. Moves `at` past it.
uint32_t NextMarker(std::string_view file, size_t& at) {
  while ((at = file.find('\xff', at)) != std::string_view::npos) {
    const uint32_t code = ByteAt(file, ++at);
    if (code != 0 && code != 0xff &&
        (code < kFirstRestart || code > kLastRestart)) {
      ++at;
      return code;
    }
  }
  return 0;
}

}  // namespace

std::string_view FindApp1(std::string_view file, std::string_view prefix) {
  size_t at = 2;
  for (uint32_t code;
       (code = NextMarker(file, at)) != 0 && code != kStartOfScan;) {
    const size_t length = BigEndianAt(file, at, 2);
    if (length < 2 || length > file.size() - at) break;
    const std::string_view payload = file.substr(at + 2, length - 2);
    if (code == kApp1 && payload.starts_with(prefix)) return payload;
    at += length;
  }
  return {};
}

bool IsLastAndWhole(std::string_view scan) {
  size_t at = 0;
  return NextMarker(scan, at) == kEndOfImage;
}

}  // namespace headrace::internal
