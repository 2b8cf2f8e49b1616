#ifndef HEADRACE_DATASETS_DOWNLOAD_PART_FILE_H_
#define HEADRACE_DATASETS_DOWNLOAD_PART_FILE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "headrace/core/status.h"

namespace headrace {

// Whether the file at `path` has this SHA-256 or MD5. False if it is missing.
absl::StatusOr<bool> HasChecksum(const std::string& path,
                                 std::string_view checksum);

// A partly downloaded file. Unlike an OutputFile it outlives a failure, so that
// another process can resume it; only an empty one is removed. The caller holds
// the lock that makes it the only writer.
class PartFile {
 public:
  explicit PartFile(std::string path) : path_(std::move(path)) {}
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;
  ~PartFile();

  absl::Status Open();
  const std::string& path() const { return path_; }
  int64_t size() const { return size_; }

  absl::Status Append(std::string_view bytes);
  absl::Status Truncate(int64_t size);

  // Syncs the file to disk, then renames it to `path`.
  absl::Status Commit(const std::string& path);

 private:
  const std::string path_;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DOWNLOAD_PART_FILE_H_
