#include "headrace/core/permutation.h"

#include <algorithm>
#include <cmath>

#include "absl/numeric/int128.h"

namespace headrace {

// A Feistel network permutes the cells of a square grid just large enough for
// `size`. A result outside [0, size) is shuffled again until it falls inside.
// On a tiny grid the network reaches only some orders, hence kSmallestSide.
Permutation::Permutation(int64_t size, RandomStream key) : size_(size) {
  constexpr uint64_t kSmallestSide = 16;
  side_ = std::max(kSmallestSide,
                   static_cast<uint64_t>(std::sqrt(static_cast<double>(size))));
  while (side_ * side_ < size_) ++side_;
  for (uint64_t& round_key : round_keys_) round_key = key.Bits();
}

// Each round depends on the one before, which leaves the CPU room to overlap
// cells: several take little longer than one.
template <size_t kCount>
void Permutation::Shuffle(std::array<Cell, kCount>& cells) const {
  for (const uint64_t round_key : round_keys_) {
#pragma GCC unroll 8
    for (Cell& cell : cells) {
      const absl::uint128 bits = MixBits(cell.column + round_key);
      const uint64_t sum = cell.row + absl::Uint128High64(bits * side_);
      cell = {cell.column, std::min(sum, sum - side_)};
    }
  }
}

int64_t Permutation::Settle(Cell shuffled) const {
  std::array<Cell, 1> one = {shuffled};
  const auto value = [&] { return one[0].row * side_ + one[0].column; };
  while (value() >= size_) Shuffle(one);
  return static_cast<int64_t>(value());
}

int64_t Permutation::operator[](int64_t position) const {
  std::array<Cell, 1> one = {{{position / side_, position % side_}}};
  Shuffle(one);
  return Settle(one[0]);
}

void Permutation::Fill(int64_t first, absl::Span<int64_t> values) const {
  constexpr size_t kTogether = 4;
  size_t done = 0;
  for (; done + kTogether <= values.size(); done += kTogether) {
    std::array<Cell, kTogether> cells;
    uint64_t position = first + done;
    for (Cell& cell : cells) {
      cell = {position / side_, position % side_};
      ++position;
    }
    Shuffle(cells);
    for (size_t i = 0; i < kTogether; ++i) values[done + i] = Settle(cells[i]);
  }
  for (; done < values.size(); ++done)
    values[done] = (*this)[first + static_cast<int64_t>(done)];
}

}  // namespace headrace
