#include "headrace/datasets/codecs/scratch.h"

#include <algorithm>
#include <utility>

namespace headrace {

absl::StatusOr<std::byte*> Scratch::Allocate(int64_t bytes) {
  constexpr int64_t kStep = kBufferAlignment;
  if (bytes < 0 || bytes > int64_t{1} << 60) {
    return absl::ResourceExhaustedError(
        absl::StrCat("cannot allocate ", bytes, " bytes"));
  }
  const int64_t padded = (bytes + 2 * kStep - 1) / kStep * kStep;
  for (Block& block : blocks_) {
    if (padded <= block.size - block.used)
      return block.memory.get() +
             std::exchange(block.used, block.used + padded);
  }
  // Spare room lets a larger sample, or some small pieces, use the block too.
  const int64_t size =
      std::max(padded + padded / 4, std::min<int64_t>(capacity_, 1 << 20));
  ABSL_ASSIGN_OR_RETURN(Buffer memory, AllocateBuffer(size));
  capacity_ += size;
  return blocks_.emplace_back(Block{std::move(memory), size, padded})
      .memory.get();
}

}  // namespace headrace
