#include "headrace/datasets/storage/slot_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/storage/file.h"

namespace headrace::internal {
namespace {

// Gives up after a short wait. The lock is normally held for microseconds, and
// a process that was suspended while holding it must not block the others.
bool TryToLock(int descriptor) {
  for (int attempt = 0; attempt < 200; ++attempt) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) break;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return false;
}

}  // namespace

absl::StatusOr<std::unique_ptr<SlotFile>> SlotFile::Open(std::string path,
                                                         int64_t samples,
                                                         int64_t limit,
                                                         std::string advice) {
  const int descriptor =
      open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor < 0) return FileError(path, "open", errno);
  return std::unique_ptr<SlotFile>(new SlotFile(
      std::move(path), descriptor, samples, limit, std::move(advice)));
}

SlotFile::~SlotFile() { close(descriptor_); }

bool SlotFile::ReadAt(int64_t offset, int64_t bytes, void* out) const {
  return pread(descriptor_, out, bytes, offset) == bytes;
}

SlotFile::Extent SlotFile::Find(int64_t index) const {
  Extent extent;
  struct stat facts;
  const bool found =
      ReadAt(index * int64_t{sizeof extent}, sizeof extent, &extent) &&
      extent.bytes > 0 && extent.offset >= table_bytes_ &&
      fstat(descriptor_, &facts) == 0 &&
      extent.offset <= facts.st_size - extent.bytes;
  return found ? extent : Extent();
}

int64_t SlotFile::Reserve(int64_t index, int64_t bytes) {
  if (const Extent found = Find(index); found.bytes >= bytes)
    return found.offset;
  if (failed_) return 0;
  const auto end_if_room = [&]() -> int64_t {
    struct stat facts;
    if (fstat(descriptor_, &facts) != 0) return 0;
    const int64_t end = std::max<int64_t>(facts.st_size, table_bytes_);
    return end <= limit_ - bytes ? end : 0;
  };
  if (end_if_room() == 0) return 0;

  // flock() locks belong to an open file description, so each thread and forked
  // child must open the file itself.
  const int lock = open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
  if (lock < 0) return 0;
  const absl::Cleanup release = [lock] {
    flock(lock, LOCK_UN);
    close(lock);
  };
  if (!TryToLock(lock)) return 0;
  if (const Extent found = Find(index); found.bytes >= bytes)
    return found.offset;
  const Extent extent = {end_if_room(), bytes};
  if (extent.offset == 0) return 0;
  if (ftruncate(descriptor_, extent.offset + bytes) != 0) StopWriting(errno);
  WriteAt(index * int64_t{sizeof extent}, sizeof extent, &extent);
  return failed_ ? 0 : extent.offset;
}

void SlotFile::WriteAt(int64_t offset, int64_t bytes, const void* data) {
  for (int64_t done = 0; done < bytes && !failed_;) {
    const ssize_t written =
        pwrite(descriptor_, static_cast<const std::byte*>(data) + done,
               bytes - done, offset + done);
    if (written < 0 && errno != EINTR) StopWriting(errno);
    done += std::max<ssize_t>(written, 0);
  }
}

void SlotFile::StopWriting(int error) {
  if (!failed_.exchange(true))
    Warn(absl::StrCat(FileError(path_, "write to the cache", error).message(),
                      ". ", advice_));
}

}  // namespace headrace::internal
