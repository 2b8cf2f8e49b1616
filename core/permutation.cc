#include "headrace/core/permutation.h"

#include <algorithm>
#include <cmath>

#include "absl/numeric/int128.h"

namespace headrace {

// A Feistel network shuffles a square just large enough for `size`. A result
// outside [0, size) is shuffled again until it falls inside. Networks on tiny
// squares reach only some orders, hence the smallest side.
Permutation::Permutation(int64_t size, RandomStream key) : size_(size) {
  constexpr uint64_t kSmallestSide = 16;
  side_ = std::max(kSmallestSide,
                   static_cast<uint64_t>(std::sqrt(static_cast<double>(size))));
  while (side_ * side_ < size_) ++side_;
  for (uint64_t& round_key : round_keys_) round_key = key.Bits();
}

int64_t Permutation::operator[](int64_t position) const {
  uint64_t row = position / side_;
  uint64_t column = position % side_;
  do {
    for (const uint64_t round_key : round_keys_) {
      const uint64_t sum =
          row + absl::Uint128High64(absl::uint128(MixBits(column + round_key)) *
                                    side_);
      row = column;
      column = std::min(sum, sum - side_);
    }
  } while (row * side_ + column >= size_);
  return static_cast<int64_t>(row * side_ + column);
}

}  // namespace headrace
