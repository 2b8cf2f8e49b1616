// The passes that count keys and keep the few that may hold a wanted rank.

#ifndef HEADRACE_KERNELS_PERCENTILE_SIFT_ROWS_H_
#define HEADRACE_KERNELS_PERCENTILE_SIFT_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

namespace headrace::percentile {

// From `low` to `high`, inclusive.
template <class T>
struct Bracket {
  T low, high;
};

// How a slice's keys lie around a bracket. If its ends are equal, `at_low` has
// them all.
struct Tally {
  int64_t below = 0, at_low = 0, at_high = 0;
};

// The most brackets that one Sift takes. It needs at least one.
inline constexpr size_t kBracketsPerSift = 6;

// The most bytes of elements that one Sift takes.
inline constexpr int64_t kMostSiftedBytes = 8192;

// Each output needs room for this many keys more than the input has.
inline constexpr int64_t kSiftSlack = 16;

// Copies the elements that are in any bracket to `kept`, and returns their
// count. Adds to `below` in each bracket's tally. T is a Key, float or double.
// The brackets ascend, and NaN counts as inside all of them. `elements` has any
// alignment.
template <class T>
int64_t Sift(const std::byte* elements, int64_t count,
             absl::Span<const Bracket<T>> brackets, Tally* tallies,
             std::byte* kept);

// Copies the keys strictly inside `bracket` to `kept`, and returns their count.
// Those at its ends are only counted, so that ties take no memory. Also reads
// up to kSiftSlack keys past the end of `keys`.
template <class Key>
int64_t SiftEnds(absl::Span<const Key> keys, Bracket<Key> bracket, Tally& tally,
                 Key* kept);

// Counts the keys that equal kGreatestKey, the key of NaN.
template <class Key>
int64_t CountNan(absl::Span<const Key> keys);

// The index of a least key. There is at least one key.
template <class Key>
int64_t FindLeast(absl::Span<const Key> keys);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_SIFT_ROWS_H_
