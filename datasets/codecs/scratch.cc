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
  if (padded > capacity_ - used_) {
    // Room for all that this sample has asked for, so that the next one fits.
    const int64_t capacity =
        std::max(used_ + padded, capacity_ + capacity_ / 2);
    ABSL_ASSIGN_OR_RETURN(Buffer larger, AllocateBuffer(capacity));
    outgrown_.push_back(std::exchange(block_, std::move(larger)));
    capacity_ = capacity;
  }
  return block_.get() + std::exchange(used_, used_ + padded);
}

}  // namespace headrace
