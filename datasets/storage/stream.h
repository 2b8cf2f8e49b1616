#ifndef HEADRACE_DATASETS_STORAGE_STREAM_H_
#define HEADRACE_DATASETS_STORAGE_STREAM_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "headrace/datasets/storage/file.h"

namespace headrace {

// Bytes in order, for one thread.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // For messages, and so already printable.
  const std::string& name() const { return name_; }

  // Returns how many bytes it wrote, which is less than `count` only at the
  // end.
  absl::StatusOr<int64_t> Read(char* out, int64_t count);

  // Like Read(), but discards the bytes.
  absl::StatusOr<int64_t> Skip(int64_t count);

  // Up to `count` of the next bytes, which Read() will give again.
  absl::StatusOr<std::string> Peek(int64_t count);

 protected:
  explicit ByteStream(std::string name) : name_(std::move(name)) {}

  // Writes up to `count` bytes, which is positive. Returns 0 only at the end.
  virtual absl::StatusOr<int64_t> Produce(char* out, int64_t count) = 0;

  // Like Produce(), but discards the bytes. Override it if the stream can skip
  // more cheaply than it reads.
  virtual absl::StatusOr<int64_t> Discard(int64_t count);

 private:
  std::string name_;
  std::string peeked_;
};

using StreamPtr = std::unique_ptr<ByteStream>;

StreamPtr StreamOf(InputFile file);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_STREAM_H_
