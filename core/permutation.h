#ifndef HEADRACE_CORE_PERMUTATION_H_
#define HEADRACE_CORE_PERMUTATION_H_

#include <array>
#include <cstdint>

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

 private:
  uint64_t size_;
  uint64_t side_;
  std::array<uint64_t, 8> round_keys_;
};

}  // namespace headrace

#endif  // HEADRACE_CORE_PERMUTATION_H_
