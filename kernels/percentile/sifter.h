// The state of the pass over a long slice. long_slices.h explains the
// algorithm.

#ifndef HEADRACE_KERNELS_PERCENTILE_SIFTER_H_
#define HEADRACE_KERNELS_PERCENTILE_SIFTER_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <type_traits>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/dtype.h"
#include "headrace/core/status.h"
#include "headrace/kernels/percentile/key_rows.h"
#include "headrace/kernels/percentile/panels.h"
#include "headrace/kernels/percentile/sift_rows.h"

namespace headrace::percentile {

// How many keys of one slice are loaded and sifted at a time.
template <class Key>
constexpr int64_t kBlock = kMostSiftedBytes / sizeof(Key);

// What a pass, or one thread's part of it, learns about a slice.
struct Census {
  std::vector<Tally> tallies;  // One for each bracket.
  int64_t nan_count = 0;

  void Add(const Census& other) {
    nan_count += other.nan_count;
    for (size_t i = 0; i < tallies.size(); ++i) {
      tallies[i].below += other.tallies[i].below;
      tallies[i].at_low += other.tallies[i].at_low;
      tallies[i].at_high += other.tallies[i].at_high;
    }
  }
};

// The keys strictly inside a bracket, in no order. Threads may add to it
// concurrently.
template <class Key>
class Bin {
 public:
  absl::Status Reset(int64_t capacity) {
    capacity_ = capacity;
    count_ = 0;
    return keys_.Reserve(capacity);
  }

  void Add(const Key* keys, int64_t count) {
    if (count == 0) return;
    const int64_t start = count_.fetch_add(count, std::memory_order_relaxed);
    if (start + count <= capacity_)
      std::memcpy(keys_.data() + start, keys, count * sizeof(Key));
  }

  // After an overflow only the count is right.
  bool overflowed() const { return count_ > capacity_; }
  int64_t count() const { return count_; }
  absl::Span<Key> keys() const {
    return {keys_.data(), static_cast<size_t>(count())};
  }

 private:
  Scratch<Key> keys_;
  int64_t capacity_ = 0;
  std::atomic<int64_t> count_ = 0;
};

template <class Key>
using FloatOf = std::conditional_t<sizeof(Key) == 4, float, double>;

// The search in one slice.
template <class Key>
struct Search {
  std::vector<Bracket<Key>> brackets;
  // `brackets` as floats, if the input can be sifted as floats; else empty.
  std::vector<Bracket<FloatOf<Key>>> float_brackets;
  std::deque<Bin<Key>> bins;
  Census census;
};

// One thread's part of the pass over a slice.
template <class Key>
class Sifter {
 public:
  static constexpr int64_t kPitch = kBlock<Key> + kSiftSlack;
  static constexpr int64_t kScratchSize = 2 * kPitch;

  Sifter(Search<Key>& search, Key* scratch)
      : search_(search), near_(scratch), spare_(scratch + kPitch) {
    census_.tallies.resize(search.brackets.size());
  }

  void AddKeys(const std::byte* keys, int64_t count, bool has_nan) {
    if (has_nan)
      census_.nan_count += CountNan<Key>(
          {reinterpret_cast<const Key*>(keys), static_cast<size_t>(count)});
    ForEachGroup([&](Range group) {
      Distribute(group, SiftGroup(search_.brackets, group, keys, count, near_));
    });
  }

  // Only the few floats that are kept become keys.
  void AddFloats(const std::byte* floats, int64_t count) {
    ForEachGroup([&](Range group) {
      const int64_t kept =
          SiftGroup(search_.float_brackets, group, floats, count, spare_);
      const Grid row = {reinterpret_cast<const std::byte*>(spare_), 1, 0, kept,
                        sizeof(Key)};
      if (LoadKeys(kDTypeOf<FloatOf<Key>>, row, near_, kPitch) &&
          group.first == 0)
        census_.nan_count += CountNan<Key>({near_, static_cast<size_t>(kept)});
      Distribute(group, kept);
    });
  }

  const Census& census() const { return census_; }

 private:
  template <class Visitor>
  void ForEachGroup(Visitor&& visit) const {
    ForEachPart({0, std::ssize(search_.brackets)}, kBracketsPerSift, visit);
  }

  template <class T>
  int64_t SiftGroup(const std::vector<Bracket<T>>& brackets, Range group,
                    const std::byte* elements, int64_t count, Key* kept) {
    return Sift(elements, count,
                absl::MakeConstSpan(brackets).subspan(group.first, group.count),
                &census_.tallies[group.first],
                reinterpret_cast<std::byte*>(kept));
  }

  // Copies the first `count` keys of `near_` that are strictly inside one of
  // the group's brackets to its bin, and counts those at a bracket's ends.
  void Distribute(Range group, size_t count) {
    for (int64_t i = group.first; i < group.first + group.count; ++i)
      search_.bins[i].Add(spare_,
                          SiftEnds<Key>({near_, count}, search_.brackets[i],
                                        census_.tallies[i], spare_));
  }

  Search<Key>& search_;
  Key* near_;
  Key* spare_;
  Census census_;
};

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_SIFTER_H_
