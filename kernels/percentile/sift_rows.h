// The passes that count keys and keep the few that may hold a wanted rank.

#ifndef HEADRACE_KERNELS_PERCENTILE_SIFT_ROWS_H_
#define HEADRACE_KERNELS_PERCENTILE_SIFT_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

namespace headrace::percentile {

// The keys from `low` to `high`, inclusive.
template <class Key>
struct Bracket {
  Key low, high;
};

// How a slice's keys lie around a bracket. If its ends are equal, `at_low` has
// them all.
struct Tally {
  int64_t below = 0, at_low = 0, at_high = 0;
};

// The most brackets that one Sift takes.
inline constexpr size_t kBracketsPerSift = 6;

// Each output needs room for this many keys more than the input has.
inline constexpr int64_t kSiftSlack = 16;

// Copies the keys that are in any bracket to `kept`, and returns their count.
// Adds to `below` in each bracket's tally. Meanwhile it prefetches `upcoming`,
// of which it covers at most as many bytes as the keys have.
template <class Key>
int64_t Sift(absl::Span<const Key> keys,
             absl::Span<const Bracket<Key>> brackets, Tally* tallies, Key* kept,
             absl::Span<const std::byte> upcoming);

// Copies the keys strictly inside `bracket` to `kept`, and returns their count.
// Those at its ends are only counted, so that ties take no memory.
// `keys` is an output of Sift, whose slack may be read.
template <class Key>
int64_t SiftEnds(absl::Span<const Key> keys, Bracket<Key> bracket, Tally& tally,
                 Key* kept);

// How many are kGreatestKey.
template <class Key>
int64_t CountNan(absl::Span<const Key> keys);

// The index of a least key. There is at least one key.
template <class Key>
int64_t FindLeast(absl::Span<const Key> keys);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_SIFT_ROWS_H_
