#include "headrace/kernels/percentile/long_slices.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <mutex>
#include <vector>

#include "headrace/core/try_parallel_for.h"
#include "headrace/kernels/percentile/copied_slices.h"
#include "headrace/kernels/percentile/keys.h"
#include "headrace/kernels/percentile/panels.h"
#include "headrace/kernels/percentile/positions.h"
#include "headrace/kernels/percentile/sampling.h"
#include "headrace/kernels/percentile/sift_rows.h"
#include "headrace/kernels/percentile/sifter.h"

namespace headrace::percentile {
namespace {

// Whether the elements can be sifted straight from the input, because they are
// already keys or floats of a key's size.
template <class Key>
bool SiftsInPlace(const Slices& slices) {
  constexpr int64_t kShortestRun = 256;
  return (slices.dtype() == kDTypeOf<Key> ||
          slices.dtype() == kDTypeOf<FloatOf<Key>>) &&
         !slices.interleaved() &&
         slices.elements().run_stride() == sizeof(Key) &&
         slices.elements().run_length() >= kShortestRun;
}

// Converts brackets of keys to brackets of floats. Leaves `floats` empty if a
// bound is zero or subnormal, since only there can floats compare differently
// from their keys: -0 equals 0, and a CPU may treat subnormals as 0.
template <class Key>
void ToFloatBrackets(absl::Span<const Bracket<Key>> brackets,
                     std::vector<Bracket<FloatOf<Key>>>& floats) {
  using Codec = KeyCodec<FloatOf<Key>>;
  const auto is_tiny = [](FloatOf<Key> end) {
    return std::abs(end) < std::numeric_limits<FloatOf<Key>>::min();
  };
  for (const Bracket<Key>& bracket : brackets) {
    floats.push_back(
        {Codec::Value(std::max<Key>(bracket.low, ~Codec::kInfinity)),
         Codec::Value(std::min(bracket.high, Codec::kInfinity))});
    if (is_tiny(floats.back().low) || is_tiny(floats.back().high))
      return floats.clear();
  }
}

template <class Key>
class PanelSearcher {
 public:
  PanelSearcher(const Slices& slices, const Estimator<Key>& estimator)
      : slices_(slices),
        estimator_(estimator),
        sampling_(slices.length(), estimator.question().fractions.size()),
        in_place_(SiftsInPlace<Key>(slices)),
        sample_ranks_(estimator.NewRanks()),
        ranks_(estimator.NewRanks()) {}

  absl::Status Reduce(Range panel) {
    searches_.resize(panel.count);
    ABSL_RETURN_IF_ERROR(sample_.Reserve(sampling_.size()));
    for (int64_t i = 0; i < panel.count; ++i)
      ABSL_RETURN_IF_ERROR(ChooseBrackets(panel.first + i, searches_[i]));

    const bool settled = std::ranges::all_of(
        searches_,
        [](const Search<Key>& search) { return search.brackets.empty(); });
    const int64_t blocks =
        settled ? 0 : (slices_.length() + kBlock<Key> - 1) / kBlock<Key>;
    const int64_t grain = kElementsPerTask / (kBlock<Key> * panel.count);
    ABSL_RETURN_IF_ERROR(
        TryParallelFor(blocks, grain, [&](int64_t begin, int64_t end) {
          const int64_t first = begin * kBlock<Key>;
          return Pass(
              panel,
              {first, std::min(end * kBlock<Key>, slices_.length()) - first});
        }));

    for (int64_t i = 0; i < panel.count; ++i) {
      if (!Conclude(panel.first + i, searches_[i]))
        ABSL_RETURN_IF_ERROR(
            ReduceCopiedSlice(slices_, panel.first + i, estimator_));
    }
    return absl::OkStatus();
  }

 private:
  absl::Span<Key> DrawSample(int64_t slice) {
    const std::byte* start = slices_.data() + slices_.starts().Offset(slice);
    sampling_.Draw(
        start, slices_.elements(),
        [&](int64_t first, absl::Span<const std::byte* const> addresses) {
          VisitKeyed<Key>(slices_.dtype(), [&]<class T>(T) {
            Key* key = sample_.data() + first;
            for (const std::byte* address : addresses)
              *key++ = KeyCodec<T>::Load(address);
          });
        });
    return {sample_.data(), static_cast<size_t>(sampling_.size())};
  }

  absl::Status ChooseBrackets(int64_t slice, Search<Key>& search) {
    const absl::Span<Key> sample = DrawSample(slice);
    const int64_t nan_count =
        IsFloat(slices_.dtype()) ? CountNan<Key>(sample) : 0;
    const int64_t count = std::max<int64_t>(std::ssize(sample) - nan_count, 1);
    sample_ranks_.SetCount(count);
    sampling_.FindWindows(sample_ranks_.needed(), count, windows_);
    // Unless NaN is omitted, one in the sample makes the result NaN, and no
    // bracket is needed.
    const bool settled =
        estimator_.UsableCount(slices_.length(), nan_count) == 0;
    if (settled) windows_.clear();

    wanted_.clear();
    for (const Window& window : windows_) {
      if (window.low >= 0) wanted_.push_back(window.low);
      if (window.high < count) wanted_.push_back(window.high);
    }
    SelectRanks(sample, wanted_);

    search.brackets.clear();
    search.bins.resize(windows_.size());
    for (const Window& window : windows_) {
      ABSL_RETURN_IF_ERROR(search.bins[search.brackets.size()].Reset(
          sampling_.Capacity(window)));
      search.brackets.push_back(
          {window.low >= 0 ? sample[window.low] : kLeastKey<Key>,
           window.high < count ? sample[window.high] : kGreatestKey<Key>});
    }
    search.float_brackets.clear();
    if (in_place_ && IsFloat(slices_.dtype()))
      ToFloatBrackets<Key>(search.brackets, search.float_brackets);
    search.census.tallies.assign(windows_.size(), {});
    search.census.nan_count = settled ? nan_count : 0;
    return absl::OkStatus();
  }

  // Runs on several threads at once, for different `elements`.
  absl::Status Pass(Range panel, Range elements) {
    constexpr int64_t kPitch = Sifter<Key>::kPitch;
    Scratch<Key> scratch;
    ABSL_RETURN_IF_ERROR(
        scratch.Reserve(panel.count * kPitch + Sifter<Key>::kScratchSize));
    Key* rows = scratch.data();
    std::vector<Sifter<Key>> sifters;
    for (int64_t i = 0; i < panel.count; ++i)
      sifters.emplace_back(searches_[i], rows + panel.count * kPitch);

    const bool as_floats = !searches_[0].float_brackets.empty();
    const std::byte* start =
        slices_.data() + slices_.starts().Offset(panel.first);
    ForEachPart(elements, kBlock<Key>, [&](Range block) {
      if (as_floats || (in_place_ && !IsFloat(slices_.dtype()))) {
        slices_.elements().ForEachRun(
            block.first, block.count,
            [&](int64_t offset, int64_t, int64_t count) {
              if (as_floats) return sifters[0].AddFloats(start + offset, count);
              sifters[0].AddKeys(start + offset, count, /*has_nan=*/false);
            });
        return;
      }
      const bool has_nan = slices_.LoadAsRows(panel, block, rows, kPitch);
      for (int64_t i = 0; i < panel.count; ++i)
        sifters[i].AddKeys(
            reinterpret_cast<const std::byte*>(rows + i * kPitch), block.count,
            has_nan);
    });

    const std::lock_guard lock(mutex_);
    for (int64_t i = 0; i < panel.count; ++i)
      searches_[i].census.Add(sifters[i].census());
    return absl::OkStatus();
  }

  // Writes the slice's results, unless a rank is in no bracket.
  bool Conclude(int64_t slice, Search<Key>& search) {
    const int64_t count =
        estimator_.UsableCount(slices_.length(), search.census.nan_count);
    if (count == 0) {
      estimator_.WriteNan(slices_.ResultIndex(slice));
      return true;
    }
    ranks_.SetCount(count);
    absl::Span<const int64_t> pending = ranks_.needed();
    found_.clear();
    for (size_t i = 0; i < search.brackets.size(); ++i) {
      const Tally& tally = search.census.tallies[i];
      const Bin<Key>& bin = search.bins[i];
      const int64_t bin_start = tally.below + tally.at_low;
      const int64_t bin_end = bin_start + bin.count();
      const auto take_below = [&](int64_t end) {
        const auto taken = pending.first(
            std::ranges::lower_bound(pending, end) - pending.begin());
        pending.remove_prefix(taken.size());
        return taken;
      };
      if (!take_below(tally.below).empty()) return false;
      found_.insert(found_.end(), take_below(bin_start).size(),
                    search.brackets[i].low);
      wanted_.clear();
      for (const int64_t rank : take_below(bin_end))
        wanted_.push_back(rank - bin_start);
      if (!wanted_.empty()) {
        if (bin.overflowed()) return false;
        SelectRanks(bin.keys(), wanted_);
        for (const int64_t rank : wanted_) found_.push_back(bin.keys()[rank]);
      }
      found_.insert(found_.end(), take_below(bin_end + tally.at_high).size(),
                    search.brackets[i].high);
    }
    if (!pending.empty()) return false;
    estimator_.WriteSlice(slices_.ResultIndex(slice), ranks_, found_.data());
    return true;
  }

  const Slices& slices_;
  const Estimator<Key>& estimator_;
  const Sampling sampling_;
  const bool in_place_;

  Ranks sample_ranks_, ranks_;
  std::deque<Search<Key>> searches_;
  std::mutex mutex_;  // Guards each search's census during a pass.

  // Reused from slice to slice.
  Scratch<Key> sample_;
  std::vector<Window> windows_;
  std::vector<int64_t> wanted_;
  std::vector<Key> found_;
};

}  // namespace

bool BracketsPay(int64_t length, const Question& question) {
  constexpr int64_t kShortest = 2048;
  constexpr size_t kMostBrackets = 4 * kBracketsPerSift;
  if (length < kShortest) return false;
  const Sampling sampling(length, question.fractions.size());
  Ranks ranks(question.method, question.fractions);
  ranks.SetCount(sampling.size());
  std::vector<Window> windows;
  sampling.FindWindows(ranks.needed(), sampling.size(), windows);
  int64_t covered = 0;
  for (const Window& window : windows) covered += window.high - window.low;
  return windows.size() <= kMostBrackets && covered <= sampling.size() / 2;
}

template <class Key>
absl::Status ReduceLongSlices(const Slices& slices,
                              const Estimator<Key>& estimator) {
  const int64_t width = slices.interleaved() ? 128 / sizeof(Key) : 1;
  return ShareSlices(slices, width, /*splits_slices=*/true, [&](Range share) {
    PanelSearcher<Key> searcher(slices, estimator);
    absl::Status status;
    ForEachPart(share, width, [&](Range panel) {
      if (status.ok()) status = searcher.Reduce(panel);
    });
    return status;
  });
}

template absl::Status ReduceLongSlices(const Slices&,
                                       const Estimator<int32_t>&);
template absl::Status ReduceLongSlices(const Slices&,
                                       const Estimator<int64_t>&);

}  // namespace headrace::percentile
