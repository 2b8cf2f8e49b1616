// Byte buffers are uint8 tensors of rank 1, so that a slice can share the
// memory of the whole.

#ifndef HEADRACE_DATASETS_STORAGE_BYTES_H_
#define HEADRACE_DATASETS_STORAGE_BYTES_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "headrace/core/tensor.h"

namespace headrace {

// Uninitialised. A large block bypasses the buffer pool: it returns to the
// system when it is dropped, and a page costs nothing until it is written.
absl::StatusOr<Tensor> AllocateBytes(int64_t count);

// A byte buffer whose size is not known ahead. Growing remaps its pages and
// copies nothing, so peak memory is the final size.
class GrowingBytes {
 public:
  // Room for `count` more bytes, uninitialised and valid until the next call.
  absl::StatusOr<std::byte*> Extend(int64_t count);

  absl::StatusOr<Tensor> Finish(DType dtype, Dims shape) &&;

 private:
  struct Pages;

  std::shared_ptr<Pages> pages_;
  int64_t size_ = 0;
};

// The memory of a contiguous tensor.
inline std::string_view AsText(const Tensor& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()),
          static_cast<size_t>(bytes.byte_size())};
}

// A read-only tensor over `text`, which must outlive it.
Tensor AsBytes(std::string_view text);

// The unsigned integer in up to eight bytes.
inline uint64_t LittleEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (size_t i = bytes.size(); i-- > 0;)
    value = value << 8 | static_cast<uint8_t>(bytes[i]);
  return value;
}
inline uint64_t BigEndian(std::string_view bytes) {
  uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_BYTES_H_
