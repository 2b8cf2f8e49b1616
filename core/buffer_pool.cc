#include "headrace/core/buffer_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <list>
#include <mutex>
#include <new>
#include <utility>

#include "absl/base/config.h"
#include "headrace/core/fork.h"

namespace headrace {
namespace {

// Smaller buffers come from malloc, which reuses them well enough. Under ASan
// malloc serves every size, so that an overflow or a use after free is seen.
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
constexpr size_t kSmallestPooled = size_t{1} << 36;
#else
constexpr size_t kSmallestPooled = size_t{64} << 10;
#endif
constexpr size_t kHugePage = size_t{2} << 20;

size_t RoundUp(size_t bytes, size_t step) {
  return (bytes + step - 1) / step * step;
}

// Eight sizes per doubling, so that near sizes share buffers.
size_t SizeClass(size_t bytes) {
  const size_t size = RoundUp(bytes, std::bit_floor(bytes) / 8);
  return size < kHugePage ? size : RoundUp(size, kHugePage);
}

std::byte* MapPages(size_t size) {
  const size_t slack = size >= kHugePage ? kHugePage : 0;
  void* mapped = mmap(nullptr, size + slack, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto* start = static_cast<std::byte*>(mapped);
  if (slack == 0) return start;
  const size_t head = -reinterpret_cast<uintptr_t>(start) % kHugePage;
  if (head != 0) munmap(start, head);
  munmap(start + head + size, slack - head);
  madvise(start + head, size, MADV_HUGEPAGE);
  return start + head;
}

struct Block {
  std::byte* data;
  size_t size;
};

class Pool {
 public:
  static Pool& Get() {
    return internal::MakeOnce([] { return Pool(); });
  }

  // A list of one block, or of none on failure. The block keeps its list node
  // for life, so that giving it back cannot fail.
  std::list<Block> Take(size_t size) {
    std::list<Block> taken;
    {
      const internal::ForkSafeLock lock(mutex_);
      const auto found = std::ranges::find(idle_, size, &Block::size);
      if (found != idle_.end()) {
        idle_bytes_ -= size;
        taken.splice(taken.end(), idle_, found);
        return taken;
      }
    }
    Block& block = taken.emplace_back(Block{nullptr, size});
    block.data = MapPages(size);
    if (block.data == nullptr) {
      ShrinkTo(0);
      block.data = MapPages(size);
    }
    if (block.data == nullptr) taken.clear();
    return taken;
  }

  void Give(std::list<Block>& one) {
    const Block block = one.front();
    size_t most = 0;
    {
      const internal::ForkSafeLock lock(mutex_);
      most = limit_;
      if (block.size <= most) {
        idle_bytes_ += block.size;
        idle_.splice(idle_.begin(), one);
        if (idle_bytes_ <= most) return;
      }
    }
    if (block.size > most) munmap(block.data, block.size);
    ShrinkTo(most);
  }

  void SetLimit(size_t bytes) {
    {
      const internal::ForkSafeLock lock(mutex_);
      limit_ = bytes;
    }
    ShrinkTo(bytes);
  }

  size_t limit() {
    const internal::ForkSafeLock lock(mutex_);
    return limit_;
  }

  size_t idle_bytes() {
    const internal::ForkSafeLock lock(mutex_);
    return idle_bytes_;
  }

 private:
  void ShrinkTo(size_t bytes) {
    std::list<Block> dropped;
    {
      const internal::ForkSafeLock lock(mutex_);
      while (idle_bytes_ > bytes) {
        idle_bytes_ -= idle_.back().size;
        dropped.splice(dropped.end(), idle_, std::prev(idle_.end()));
      }
    }
    for (const Block& block : dropped) munmap(block.data, block.size);
  }

  std::mutex mutex_;
  // Newest first: those may still be in the CPU's cache.
  std::list<Block> idle_;
  size_t idle_bytes_ = 0;
  size_t limit_ = size_t{256} << 20;
};

struct Lease {
  std::list<Block> one;

  ~Lease() {
    if (!one.empty()) Pool::Get().Give(one);
  }
};

Buffer AllocateSmall(size_t bytes) {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  // Allocates exactly `bytes`: spare bytes would hide an overrun from ASan.
  void* data = nullptr;
  if (posix_memalign(&data, kBufferAlignment, std::max<size_t>(bytes, 1)) != 0)
    return nullptr;
  return Buffer(static_cast<std::byte*>(data), std::free);
#else
  // One allocation holds the bytes and the reference counts, and is aligned by
  // hand: an aligned allocation takes malloc several times as long.
  auto block =
      std::make_shared_for_overwrite<std::byte[]>(bytes + kBufferAlignment);
  std::byte* data = block.get() + (-reinterpret_cast<uintptr_t>(block.get()) %
                                   kBufferAlignment);
  return {std::move(block), data};
#endif
}

Buffer AllocatePooled(size_t bytes) {
  const auto lease = std::make_shared<Lease>();
  lease->one = Pool::Get().Take(SizeClass(bytes));
  return lease->one.empty() ? nullptr : Buffer(lease, lease->one.front().data);
}

}  // namespace

absl::StatusOr<Buffer> AllocateBuffer(int64_t bytes) {
  if (bytes < 0) return InvalidArgument("cannot allocate ", bytes, " bytes");
  Buffer buffer;
  try {
    buffer = std::cmp_less(bytes, kSmallestPooled) ? AllocateSmall(bytes)
                                                   : AllocatePooled(bytes);
  } catch (const std::bad_alloc&) {
    // Reported below.
  }
  if (buffer == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot allocate ", bytes, " bytes"));
  }
  return buffer;
}

void SetBufferPoolLimit(int64_t bytes) {
  Pool::Get().SetLimit(std::max<int64_t>(bytes, 0));
}

int64_t BufferPoolLimit() { return Pool::Get().limit(); }

int64_t BufferPoolIdleBytes() { return Pool::Get().idle_bytes(); }

}  // namespace headrace
