#include "headrace/datasets/codecs/image/fast_jpeg/bits.h"

namespace headrace::internal {

std::optional<BitCursor> Unstuff(std::string_view& unread, uint8_t* buffer) {
  uint8_t* out = buffer;
  for (bool stuffed = true; stuffed;) {
    const size_t at = unread.find('\xff');
    if (at == std::string_view::npos || at + 1 == unread.size())
      return std::nullopt;
    std::memcpy(out, unread.data(), at + 1);
    stuffed = unread[at + 1] == 0;
    out += stuffed ? at + 1 : at;
    unread.remove_prefix(stuffed ? at + 2 : at);
  }
  // libjpeg reads several 0xff followed by a zero as data, so leave a run of
  // 0xff to it.
  if (unread[1] == '\xff') return std::nullopt;
  std::memset(out, 0, kOverrunBytes);
  return BitCursor{.data = buffer,
                   .end = static_cast<uint64_t>(out - buffer) * 8};
}

}  // namespace headrace::internal
