#include "headrace/datasets/storage/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/storage/file.h"

namespace headrace {

absl::StatusOr<FileLock> FileLock::Acquire(
    const std::string& path, absl::FunctionRef<absl::Status()> waiting) {
  while (true) {
    const int descriptor =
        open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return FileError(path, "lock", errno);
    absl::Cleanup closer = [descriptor] { close(descriptor); };
    while (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK && errno != EINTR)
        return FileError(path, "lock", errno);
      ABSL_RETURN_IF_ERROR(internal::InterruptScope::Check());
      ABSL_RETURN_IF_ERROR(waiting());
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    // A holder removes the lock file on release, so the file that we have
    // locked may no longer be the one at `path`.
    struct stat held, named;
    if (fstat(descriptor, &held) != 0) return FileError(path, "lock", errno);
    if (stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino) {
      std::move(closer).Cancel();
      return FileLock(path, descriptor);
    }
  }
}

FileLock::~FileLock() {
  if (descriptor_ < 0) return;
  unlink(path_.c_str());
  // Unlock explicitly: a forked child may share the descriptor, and then
  // close() would not.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

}  // namespace headrace
