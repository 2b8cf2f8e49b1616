// Reads unsigned integers of up to four bytes from a file's content. Bytes past
// its end read as zero.

#ifndef HEADRACE_DATASETS_CODECS_BYTE_ORDER_H_
#define HEADRACE_DATASETS_CODECS_BYTE_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace headrace::internal {

inline uint32_t ByteAt(std::string_view file, size_t at) {
  return at < file.size() ? static_cast<uint8_t>(file[at]) : 0;
}

inline uint32_t BigEndianAt(std::string_view file, size_t at, int bytes) {
  uint32_t value = 0;
  for (int i = 0; i < bytes; ++i) value = value << 8 | ByteAt(file, at + i);
  return value;
}

inline uint32_t LittleEndianAt(std::string_view file, size_t at, int bytes) {
  uint32_t value = 0;
  for (int i = bytes; i-- > 0;) value = value << 8 | ByteAt(file, at + i);
  return value;
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_BYTE_ORDER_H_
