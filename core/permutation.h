#ifndef HEADRACE_CORE_PERMUTATION_H_
#define HEADRACE_CORE_PERMUTATION_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "headrace/core/random.h"

namespace headrace {

// A keyed shuffle of [0, size) that is computed for each position and never
// stored, so a billion samples cost no more than ten.
class Permutation {
 public:
  // `size` is at most 2^62.
  Permutation(int64_t size, RandomStream key);

  // `position` is in [0, size).
  int64_t operator[](int64_t position) const;

  // The values from position `first` on, faster than one by one. All their
  // positions are in [0, size).
  void Fill(int64_t first, absl::Span<int64_t> values) const;

 private:
  struct Cell {
    uint64_t row, column;
  };
  template <size_t kCount>
  void Shuffle(std::array<Cell, kCount>& cells) const;
  // Shuffles again until the cell's row-major index is below size_, and returns
  // that index.
  int64_t Settle(Cell shuffled) const;

  uint64_t size_;
  uint64_t side_;
  std::array<uint64_t, 8> round_keys_;
};

}  // namespace headrace

#endif  // HEADRACE_CORE_PERMUTATION_H_
