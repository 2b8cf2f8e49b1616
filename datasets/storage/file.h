// Reading files. They are never memory-mapped: a mapped file that shrank would
// kill the process with SIGBUS. Every error starts with the file's name.

#ifndef HEADRACE_DATASETS_STORAGE_FILE_H_
#define HEADRACE_DATASETS_STORAGE_FILE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "headrace/core/tensor.h"
#include "headrace/datasets/storage/bytes.h"

namespace headrace {

// "PATH: cannot ACTION: CAUSE" for an errno. A missing file is kNotFound, and
// ENOMEM is kResourceExhausted. Any other errno gets a code that core/status.h
// counts as an I/O failure.
absl::Status FileError(std::string_view path, std::string_view action,
                       int error);

// Named bytes with random access: a file on disk, memory, or a part of either.
// Copies share the source, and any number of threads may read at once.
class InputFile {
 public:
  // Empty.
  InputFile() : InputFile("", AsBytes("")) {}

  // `bytes` is uint8, of rank 1 and contiguous.
  InputFile(std::string_view name, Tensor bytes);

  // Bytes from anywhere. `read` is given a range that lies within `size`.
  using Source = std::function<absl::Status(int64_t offset, int64_t count,
                                            std::byte* out)>;
  InputFile(std::string_view name, int64_t size, Source read);

  // A folder, pipe, socket or device is an error, without waiting for it.
  static absl::StatusOr<InputFile> Open(const std::string& path);

  // For messages, and so already printable.
  const std::string& name() const { return name_; }
  int64_t size() const { return size_; }

  // Of a file on disk: a digest of its size and modification time, as they are
  // now.
  uint64_t Stamp() const;

  // A range that passes the end is kDataLoss, found before any allocation.
  absl::Status ReadInto(int64_t offset, int64_t count, void* out) const;

  // For a file in memory, these return views and not copies.
  absl::StatusOr<Tensor> Read(int64_t offset, int64_t count) const;
  absl::StatusOr<Tensor> ReadAll() const { return Read(0, size_); }

  // The first `count` bytes, or as many as there are.
  absl::StatusOr<std::string> Head(int64_t count) const;

  // A range as a file of its own.
  absl::StatusOr<InputFile> Part(std::string_view name, int64_t offset,
                                 int64_t count) const;

 private:
  struct Descriptor;

  absl::Status CheckRange(int64_t offset, int64_t count) const;

  std::string name_;
  std::shared_ptr<const Descriptor> descriptor_;  // Null for memory.
  Tensor memory_;
  Source source_;
  int64_t start_ = 0;
  int64_t size_ = 0;
};

absl::StatusOr<Tensor> ReadFile(const std::string& path);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_FILE_H_
