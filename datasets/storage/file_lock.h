#ifndef HEADRACE_DATASETS_STORAGE_FILE_LOCK_H_
#define HEADRACE_DATASETS_STORAGE_FILE_LOCK_H_

#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"

namespace headrace {

// Excludes other processes and threads until it is destroyed, or its process
// dies. The lock's file exists only while it is held.
class FileLock {
 public:
  // Waits for the holder. Meanwhile it calls `waiting` ten times a second, and
  // gives up with the first error from that.
  static absl::StatusOr<FileLock> Acquire(
      const std::string& path,
      absl::FunctionRef<absl::Status()> waiting = absl::OkStatus);

  FileLock(FileLock&& other) noexcept
      : path_(std::move(other.path_)),
        descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileLock& operator=(FileLock&&) = delete;
  ~FileLock();

 private:
  FileLock(std::string path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_FILE_LOCK_H_
