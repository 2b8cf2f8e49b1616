#ifndef HEADRACE_DATASETS_CODECS_SCRATCH_H_
#define HEADRACE_DATASETS_CODECS_SCRATCH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "headrace/core/buffer_pool.h"
#include "headrace/core/status.h"

namespace headrace {

// Working memory for one sample at a time, on one thread. Reset() keeps up to
// 64 MiB, so usual samples soon allocate nothing, and a huge one leaves nothing
// behind.
class Scratch {
 public:
  // Uninitialised and 64-byte aligned, with 64 more bytes after it that a
  // vector may touch. Valid until Reset().
  absl::StatusOr<std::byte*> Allocate(int64_t bytes);

  void Reset() {
    // Blocks that samples of other sizes have left are dropped.
    if (capacity_ > kMostKept || blocks_.size() > kMostBlocks) *this = {};
    for (Block& block : blocks_) block.used = 0;
  }

 private:
  static constexpr int64_t kMostKept = 64 << 20;
  static constexpr size_t kMostBlocks = 32;

  struct Block {
    Buffer memory;
    int64_t size, used;
  };

  std::vector<Block> blocks_;
  int64_t capacity_ = 0;  // Of them all.
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_SCRATCH_H_
