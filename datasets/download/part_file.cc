#include "headrace/datasets/download/part_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "headrace/datasets/storage/checksum.h"
#include "headrace/datasets/storage/file.h"

namespace headrace {

absl::StatusOr<bool> HasChecksum(const std::string& path,
                                 std::string_view checksum) {
  constexpr int64_t kPieceBytes = 256 << 10;
  constexpr size_t kMd5Digits = 32;
  const absl::StatusOr<InputFile> file = InputFile::Open(path);
  if (absl::IsNotFound(file.status())) return false;
  if (!file.ok()) return file.status();
  Checksum sum(checksum.size() == kMd5Digits ? Checksum::kMd5
                                             : Checksum::kSha256);
  for (int64_t at = 0; at < file->size(); at += kPieceBytes) {
    ABSL_ASSIGN_OR_RETURN(
        const Tensor piece,
        file->Read(at, std::min(kPieceBytes, file->size() - at)));
    sum.Add(AsText(piece));
  }
  const std::string found = sum.Hex();
  if (found.empty())
    return absl::UnknownError(file->name() +
                              ": libcrypto refuses to compute its checksum");
  return found == checksum;
}

PartFile::~PartFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  if (size_ == 0) unlink(path_.c_str());
}

absl::Status PartFile::Open() {
  descriptor_ =
      open(path_.c_str(),
           O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
           0666);
  if (descriptor_ < 0 || (size_ = lseek(descriptor_, 0, SEEK_END)) < 0)
    return FileError(path_, "write", errno);
  return absl::OkStatus();
}

absl::Status PartFile::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return FileError(path_, "write", errno);
    bytes.remove_prefix(written);
    size_ += written;
  }
  return absl::OkStatus();
}

absl::Status PartFile::Truncate(int64_t size) {
  if (ftruncate(descriptor_, size) != 0)
    return FileError(path_, "write", errno);
  size_ = size;
  return absl::OkStatus();
}

absl::Status PartFile::Commit(const std::string& path) {
  if ((fdatasync(descriptor_) != 0 && errno != EINVAL) ||
      std::rename(path_.c_str(), path.c_str()) != 0)
    return FileError(path, "write", errno);
  return absl::OkStatus();
}

}  // namespace headrace
