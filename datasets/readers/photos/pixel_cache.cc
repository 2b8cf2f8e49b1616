#include "headrace/datasets/readers/photos/pixel_cache.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "headrace/core/digest.h"
#include "headrace/core/random.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/storage/file.h"

namespace headrace::internal {
namespace {

constexpr int64_t kSealBytes = sizeof(uint64_t);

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

class PixelCache::Image final : public DeferredImage {
 public:
  Image(PixelCache& cache, int64_t index, std::string_view file,
        EncodedImage image)
      : cache_(cache),
        index_(index),
        file_(file),
        image_(std::move(image)),
        row_bytes_(image_.spec.width() * 3),
        stride_(row_bytes_ + kSealBytes) {}

  absl::StatusOr<SampleView> Decode(const Region& region,
                                    Scratch& scratch) override {
    const int64_t height = image_.spec.height(), bytes = height * stride_;
    const int64_t offset = cache_.Reserve(index_, bytes);
    if (offset == 0) return image_.pixels->Decode(region, scratch);
    // The key is of the file's content, because a file can change and keep its
    // size and modification time.
    key_ = Digest()
               .Add(file_.size())
               .Add(libdeflate_crc32(0, file_.data(), file_.size()))
               .Add(libdeflate_adler32(1, file_.data(), file_.size()))
               .value();

    ABSL_ASSIGN_OR_RETURN(std::byte* const rows, scratch.Allocate(bytes));
    std::byte* const wanted = rows + region.top * stride_;
    if (!cache_.ReadAt(offset + region.top * stride_, region.height * stride_,
                       wanted) ||
        !AreSealed(rows, region)) {
      ABSL_ASSIGN_OR_RETURN(
          const SampleView whole,
          image_.pixels->Decode({0, 0, height, image_.spec.width()}, scratch));
      for (int64_t y = 0; y < height; ++y) {
        std::byte* row = rows + y * stride_;
        std::memcpy(row, whole.data + y * whole.strides[1], row_bytes_);
        const uint64_t seal = Seal(row, y);
        std::memcpy(row + row_bytes_, &seal, kSealBytes);
      }
      cache_.WriteAt(offset, bytes, rows);
    }
    return SampleView::Interleaved(
        SampleSpec::Image(DType::kUInt8, 3, region.height, region.width),
        wanted + region.left * 3, stride_);
  }

 private:
  uint64_t Seal(const std::byte* row, int64_t y) const {
    return MixBits(key_ + y) ^ libdeflate_crc32(0, row, row_bytes_);
  }

  bool AreSealed(const std::byte* rows, const Region& region) const {
    for (int64_t y = region.top; y < region.top + region.height; ++y) {
      const std::byte* row = rows + y * stride_;
      const uint64_t seal = Seal(row, y);
      if (std::memcmp(row + row_bytes_, &seal, kSealBytes) != 0) return false;
    }
    return true;
  }

  PixelCache& cache_;
  const int64_t index_;
  const std::string_view file_;
  const EncodedImage image_;
  const int64_t row_bytes_, stride_;
  uint64_t key_ = 0;
};

absl::StatusOr<std::unique_ptr<PixelCache>> PixelCache::Open(std::string path,
                                                             int64_t samples,
                                                             int64_t limit) {
  const int descriptor =
      open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor < 0) return FileError(path, "open", errno);
  return std::unique_ptr<PixelCache>(
      new PixelCache(std::move(path), descriptor, samples, limit));
}

PixelCache::~PixelCache() { close(descriptor_); }

std::unique_ptr<DeferredImage> PixelCache::Wrap(int64_t index,
                                                std::string_view file,
                                                EncodedImage image) {
  return std::make_unique<Image>(*this, index, file, std::move(image));
}

bool PixelCache::ReadAt(int64_t offset, int64_t bytes, void* out) const {
  return pread(descriptor_, out, bytes, offset) == bytes;
}

int64_t PixelCache::Find(int64_t index, int64_t bytes) const {
  Extent extent;
  struct stat facts;
  const bool found =
      ReadAt(index * int64_t{sizeof extent}, sizeof extent, &extent) &&
      extent.bytes >= bytes && extent.offset >= table_bytes_ &&
      fstat(descriptor_, &facts) == 0 && extent.offset <= facts.st_size - bytes;
  return found ? extent.offset : 0;
}

int64_t PixelCache::Reserve(int64_t index, int64_t bytes) {
  if (const int64_t offset = Find(index, bytes); offset != 0 || failed_)
    return offset;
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
  if (const int64_t offset = Find(index, bytes); offset != 0) return offset;
  const Extent extent = {end_if_room(), bytes};
  if (extent.offset == 0) return 0;
  if (ftruncate(descriptor_, extent.offset + bytes) != 0) StopWriting(errno);
  WriteAt(index * int64_t{sizeof extent}, sizeof extent, &extent);
  return failed_ ? 0 : extent.offset;
}

void PixelCache::WriteAt(int64_t offset, int64_t bytes, const void* data) {
  for (int64_t done = 0; done < bytes && !failed_;) {
    const ssize_t written =
        pwrite(descriptor_, static_cast<const std::byte*>(data) + done,
               bytes - done, offset + done);
    if (written < 0 && errno != EINTR) StopWriting(errno);
    done += std::max<ssize_t>(written, 0);
  }
}

void PixelCache::StopWriting(int error) {
  if (failed_.exchange(true)) return;
  Warn(absl::StrCat(
      FileError(path_, "write to the cache of pixels", error).message(),
      ". The other images are decoded each time; free some space, lower "
      "cache_bytes or choose another cache_folder"));
}

}  // namespace headrace::internal
