#include "headrace/datasets/storage/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/file.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "headrace/core/interrupt.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

// A writer keeps its temporary file locked, so one without a lock is abandoned.
constexpr std::string_view kPrefix = ".headrace-", kSuffix = ".part";

// False if another process took the new file for an abandoned one. A file
// system without locks refuses that process too.
bool Claim(int descriptor) {
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) return errno != EWOULDBLOCK;
  struct stat facts;
  return fstat(descriptor, &facts) != 0 || facts.st_nlink > 0;
}

}  // namespace

void RemoveAbandonedFiles(const std::string& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(kPrefix) || !name.ends_with(kSuffix)) continue;
    const int descriptor = open(entry->path().c_str(),
                                O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
      unlink(entry->path().c_str());
    close(descriptor);
  }
}

absl::StatusOr<OutputFile> OutputFile::Create(const std::string& path,
                                              bool already_tidied) {
  OutputFile file;
  file.path_ = ExpandHome(path);
  struct stat earlier;
  const bool exists = stat(file.path_.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    return absl::UnavailableError(absl::StrCat(
        Printable(path), ": cannot write: it is ",
        S_ISDIR(earlier.st_mode) ? "a folder" : "not a regular file"));
  }
  if (std::error_code error;
      exists && std::filesystem::is_symlink(file.path_, error)) {
    file.path_ = std::filesystem::canonical(file.path_, error);
    if (error) return FileError(path, "write", error.value());
  }

  static std::atomic<uint64_t> serial = 0;
  std::filesystem::path temporary = file.path_;
  if (!already_tidied) RemoveAbandonedFiles(temporary.replace_filename("."));
  while (file.descriptor_ < 0) {
    temporary.replace_filename(
        absl::StrCat(kPrefix, getpid(), "-", serial++, kSuffix));
    file.descriptor_ =
        open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file.descriptor_ < 0 && errno != EEXIST)
      return FileError(path, "write", errno);
    if (file.descriptor_ >= 0 && !Claim(file.descriptor_))
      close(std::exchange(file.descriptor_, -1));
  }
  file.temporary_ = temporary;
  if (exists) fchmod(file.descriptor_, earlier.st_mode & 0777);
  return file;
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      temporary_(std::exchange(other.temporary_, "")),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_),
      finished_(other.finished_),
      status_(std::move(other.status_)) {}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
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
  if (std::exchange(finished_, true) || !status_.ok()) return status_;
  // Network file systems report a full disk only now. Some cannot sync at all.
  // Closing a duplicate flushes too, and keeps the lock until the rename.
  if ((fdatasync(descriptor_) != 0 && errno != EINVAL) ||
      close(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0)) != 0) {
    status_ = FileError(path_, "write", errno);
  }
  status_.Update(internal::InterruptScope::Check());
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
  std::filesystem::create_directories(ExpandHome(path), error);
  return error ? FileError(path, "make the folder", error.value())
               : absl::OkStatus();
}

}  // namespace headrace
