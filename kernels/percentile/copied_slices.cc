#include "headrace/kernels/percentile/copied_slices.h"

#include <algorithm>
#include <utility>

#include "headrace/core/threads.h"
#include "headrace/kernels/percentile/panels.h"
#include "headrace/kernels/percentile/positions.h"
#include "headrace/kernels/percentile/sift_rows.h"
#include "hwy/contrib/sort/vqsort.h"

namespace headrace::percentile {
namespace {

// SelectRanks within `part` of `keys`. All of `ranks` lie in that part.
template <class Key>
void SelectInPart(Key* keys, Range part, absl::Span<const int64_t> ranks) {
  // Beyond these, selecting repeatedly costs more than sorting once.
  constexpr int64_t kShortestSelection = 128;
  constexpr size_t kMostSelections = 24;
  if (ranks.empty()) return;
  Key* first = keys + part.first;
  const bool splits = part.count >= 2 * kElementsPerTask && ParallelWidth() > 1;
  if (part.count <= kShortestSelection ||
      (ranks.size() > kMostSelections && !splits))
    return hwy::VQSort(first, part.count, hwy::SortAscending());

  // Of two adjacent ranks, select the lower first: the upper is then just the
  // minimum of the keys after it.
  size_t middle = ranks.size() / 2;
  if (middle > 0 && ranks[middle - 1] + 1 == ranks[middle]) --middle;
  const int64_t below = ranks[middle] - part.first;
  if (below == 0) {
    std::swap(*first,
              first[FindLeast<Key>({first, static_cast<size_t>(part.count)})]);
  } else {
    hwy::VQSelect(first, part.count, below, hwy::SortAscending());
  }
  const auto select_sides = [&](int64_t begin, int64_t end) {
    if (begin == 0)
      SelectInPart(keys, {part.first, below}, ranks.first(middle));
    if (end == 2)
      SelectInPart(keys, {ranks[middle] + 1, part.count - below - 1},
                   ranks.subspan(middle + 1));
  };
  ParallelFor(2, splits && ranks.size() > 2 ? 1 : 2, select_sides);
}

template <class Key>
absl::Status ReduceShare(const Slices& slices, Range share, int64_t width,
                         const Estimator<Key>& estimator) {
  const int64_t length = slices.length();
  const int64_t pitch =
      RoundUp(length, 16) | 16;  // Spreads rows over the cache.
  Scratch<Key> scratch;
  ABSL_RETURN_IF_ERROR(scratch.Reserve(width * pitch));
  Ranks ranks = estimator.NewRanks();
  ForEachPart(share, width, [&](Range panel) {
    const bool has_nan =
        slices.LoadAsRows(panel, {0, length}, scratch.data(), pitch);
    for (int64_t i = 0; i < panel.count; ++i) {
      const absl::Span<Key> keys(scratch.data() + i * pitch, length);
      const int64_t index = slices.ResultIndex(panel.first + i);
      const int64_t count =
          estimator.UsableCount(length, has_nan ? CountNan<Key>(keys) : 0);
      if (count == 0) {
        estimator.WriteNan(index);
        continue;
      }
      ranks.SetCount(count);
      SelectRanks(keys, ranks.needed());
      size_t quantile = 0;
      for (const Position& position : ranks.positions())
        estimator.Write(quantile++, {index}, position.weight,
                        &keys[position.rank], &keys[position.upper_rank()]);
    }
  });
  return absl::OkStatus();
}

}  // namespace

template <class Key>
void SelectRanks(absl::Span<Key> keys, absl::Span<const int64_t> ranks) {
  SelectInPart(keys.data(), {0, std::ssize(keys)}, ranks);
}

template <class Key>
absl::Status ReduceCopiedSlice(const Slices& slices, int64_t slice,
                               const Estimator<Key>& estimator) {
  return ReduceShare(slices, {slice, 1}, 1, estimator);
}

template <class Key>
absl::Status ReduceCopiedSlices(const Slices& slices,
                                const Estimator<Key>& estimator) {
  constexpr int64_t kMostKeys = 1 << 22;
  const int64_t widest =
      slices.interleaved() ? std::min<int64_t>(32, slices.count()) : 1;
  const int64_t width =
      std::clamp<int64_t>(kMostKeys / slices.length(), 1, widest);
  return ShareSlices(slices, width, /*splits_slices=*/false, [&](Range share) {
    return ReduceShare(slices, share, width, estimator);
  });
}

template void SelectRanks(absl::Span<int32_t>, absl::Span<const int64_t>);
template void SelectRanks(absl::Span<int64_t>, absl::Span<const int64_t>);
template absl::Status ReduceCopiedSlice(const Slices&, int64_t,
                                        const Estimator<int32_t>&);
template absl::Status ReduceCopiedSlice(const Slices&, int64_t,
                                        const Estimator<int64_t>&);
template absl::Status ReduceCopiedSlices(const Slices&,
                                         const Estimator<int32_t>&);
template absl::Status ReduceCopiedSlices(const Slices&,
                                         const Estimator<int64_t>&);

}  // namespace headrace::percentile
