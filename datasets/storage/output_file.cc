#include "headrace/datasets/storage/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "headrace/datasets/storage/file.h"

namespace headrace {

absl::StatusOr<OutputFile> OutputFile::Create(const std::string& path) {
  OutputFile file;
  file.path_ = path;
  struct stat earlier;
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    return absl::UnavailableError(absl::StrCat(
        Printable(path), ": cannot write: it is ",
        S_ISDIR(earlier.st_mode) ? "a folder" : "not a regular file"));
  }
  if (std::error_code error;
      exists && std::filesystem::is_symlink(path, error)) {
    file.path_ = std::filesystem::canonical(path, error);
    if (error) return FileError(path, "write", error.value());
  }

  static std::atomic<uint64_t> serial = 0;
  std::filesystem::path temporary = file.path_;
  do {
    temporary.replace_filename(
        absl::StrCat(".headrace-", getpid(), "-", serial++, ".tmp"));
    file.descriptor_ =
        open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (file.descriptor_ < 0 && errno == EEXIST);
  if (file.descriptor_ < 0) return FileError(path, "write", errno);
  file.temporary_ = temporary;
  if (exists) fchmod(file.descriptor_, earlier.st_mode & 0777);
  return file;
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      temporary_(std::exchange(other.temporary_, "")),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_),
      status_(std::move(other.status_)) {}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

absl::Status OutputFile::WriteAt(int64_t offset, std::string_view bytes) {
  while (status_.ok() && !bytes.empty()) {
    const ssize_t written =
        pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written >= 0) {
      bytes.remove_prefix(written);
      offset += written;
      size_ = std::max(size_, offset);
    } else if (errno != EINTR) {
      status_ = FileError(path_, "write", errno);
    }
  }
  return status_;
}

absl::Status OutputFile::Finish() {
  if (descriptor_ < 0 || !status_.ok()) return status_;
  // Network file systems report a full disk only now. Some cannot sync at all.
  if ((fdatasync(descriptor_) != 0 && errno != EINVAL) ||
      close(std::exchange(descriptor_, -1)) != 0) {
    status_ = FileError(path_, "write", errno);
  }
  return status_;
}

absl::Status OutputFile::Commit() {
  ABSL_RETURN_IF_ERROR(Finish());
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0)
    return FileError(path_, "write", errno);
  temporary_.clear();
  return absl::OkStatus();
}

absl::Status WriteFile(const std::string& path, std::string_view bytes) {
  ABSL_ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path));
  ABSL_RETURN_IF_ERROR(file.Write(bytes));
  return file.Commit();
}

absl::Status MakeFolder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? FileError(path, "make the folder", error.value())
               : absl::OkStatus();
}

}  // namespace headrace
