#include "headrace/kernels/percentile/long_slices.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "headrace/kernels/percentile/copied_slices.h"
#include "headrace/kernels/percentile/keys.h"
#include "headrace/kernels/percentile/panels.h"
#include "headrace/kernels/percentile/positions.h"
#include "headrace/kernels/percentile/sampling.h"
#include "headrace/kernels/percentile/sift_rows.h"

namespace headrace::percentile {
namespace {

// The keys of one slice that are loaded and sifted at a time.
template <class Key>
constexpr int64_t kBlock = 8192 / sizeof(Key);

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

// The keys strictly inside a bracket, in no order. Threads add to it at once.
template <class Key>
struct Bin {
  Key* keys;
  int64_t capacity;
  alignas(8) int64_t count = 0;  // Above the capacity after an overflow.

  void Add(const Key* more, int64_t more_count) {
    if (more_count == 0) return;
    const int64_t start =
        __atomic_fetch_add(&count, more_count, __ATOMIC_RELAXED);
    if (start + more_count <= capacity)
      std::memcpy(keys + start, more, more_count * sizeof(Key));
  }
};

// The search in one slice.
template <class Key>
struct Search {
  std::vector<Bracket<Key>> brackets;
  std::vector<Bin<Key>> bins;
  Scratch<Key> storage;  // Of the bins.
  Census census;
};

template <class Key>
class PanelSearcher {
 public:
  PanelSearcher(const Slices& slices, const Estimator<Key>& estimator)
      : slices_(slices),
        estimator_(estimator),
        sampling_(slices.length(), estimator.question().fractions.size()),
        sample_ranks_(estimator.NewRanks()),
        ranks_(estimator.NewRanks()) {}

  absl::Status Reduce(Range panel) {
    searches_.resize(panel.count);
    ABSL_RETURN_IF_ERROR(sample_.Reserve(sampling_.size()));
    for (int64_t i = 0; i < panel.count; ++i)
      ABSL_RETURN_IF_ERROR(ChooseBrackets(panel.first + i, searches_[i]));

    const int64_t blocks = (slices_.length() + kBlock<Key> - 1) / kBlock<Key>;
    const int64_t grain = kElementsPerTask / (kBlock<Key> * panel.count);
    ABSL_RETURN_IF_ERROR(TryParallelFor(blocks, grain, [&](Range part) {
      const int64_t first = part.first * kBlock<Key>;
      return Pass(panel, {first, std::min(part.count * kBlock<Key>,
                                          slices_.length() - first)});
    }));

    for (int64_t i = 0; i < panel.count; ++i) {
      if (!Conclude(panel.first + i, searches_[i]))
        ABSL_RETURN_IF_ERROR(
            ReduceCopiedSlice(slices_, panel.first + i, estimator_));
    }
    return absl::OkStatus();
  }

 private:
  // Finds a batch of addresses first, so that many cache misses overlap.
  absl::Span<Key> DrawSample(int64_t slice) {
    constexpr int64_t kBatch = 128;
    const std::byte* start = slices_.data() + slices_.starts().Offset(slice);
    ForEachPart({0, sampling_.size()}, kBatch, [&](Range batch) {
      const std::byte* elements[kBatch];
      for (int64_t i = 0; i < batch.count; ++i) {
        elements[i] = start + slices_.elements().Offset(
                                  sampling_.Element(batch.first + i));
        __builtin_prefetch(elements[i]);
      }
      VisitKeyed<Key>(slices_.dtype(), [&]<class T>(T) {
        std::transform(elements, elements + batch.count,
                       sample_.data() + batch.first, KeyCodec<T>::Load);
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
    // A sample that settles the result as NaN needs only the count confirmed.
    if (nan_count > 0 && !estimator_.question().omit_nan) windows_.clear();

    wanted_.clear();
    int64_t capacity = 0;
    for (const Window& window : windows_) {
      if (window.low >= 0) wanted_.push_back(window.low);
      if (window.high < count) wanted_.push_back(window.high);
      capacity += sampling_.Capacity(window);
    }
    SelectRanks(sample, wanted_);
    ABSL_RETURN_IF_ERROR(search.storage.Reserve(capacity));

    search.brackets.clear();
    search.bins.clear();
    Key* storage = search.storage.data();
    for (const Window& window : windows_) {
      search.brackets.push_back(
          {window.low >= 0 ? sample[window.low] : kLeastKey<Key>,
           window.high < count ? sample[window.high] : kGreatestKey<Key>});
      search.bins.push_back({storage, sampling_.Capacity(window)});
      storage += search.bins.back().capacity;
    }
    search.census.tallies.assign(windows_.size(), {});
    search.census.nan_count = 0;
    return absl::OkStatus();
  }

  // Runs on several threads at once, for different `elements`.
  absl::Status Pass(Range panel, Range elements) {
    constexpr int64_t kPitch = kBlock<Key> + kSiftSlack;
    Scratch<Key> scratch;
    ABSL_RETURN_IF_ERROR(scratch.Reserve((panel.count + 2) * kPitch));
    Key* near = scratch.data();
    Key* inside = near + kPitch;
    Key* rows = inside + kPitch;
    std::vector<Census> censuses(panel.count);
    for (int64_t i = 0; i < panel.count; ++i)
      censuses[i].tallies.resize(searches_[i].brackets.size());

    ForEachPart(elements, kBlock<Key>, [&](Range block) {
      const bool has_nan = slices_.LoadAsRows(panel, block, rows, kPitch);
      const auto upcoming =
          slices_.RestOfRun(panel.first, block.first + block.count);
      for (int64_t i = 0; i < panel.count; ++i) {
        const absl::Span<const Key> keys(rows + i * kPitch, block.count);
        Search<Key>& search = searches_[i];
        Tally* tallies = censuses[i].tallies.data();
        if (has_nan) censuses[i].nan_count += CountNan(keys);
        for (size_t first = 0; first < search.brackets.size();
             first += kBracketsPerSift) {
          const auto group = absl::MakeConstSpan(search.brackets)
                                 .subspan(first, kBracketsPerSift);
          const absl::Span<const Key> kept(
              near, Sift(keys, group, tallies + first, near, upcoming));
          for (size_t j = first; j < first + group.size(); ++j)
            search.bins[j].Add(
                inside, SiftEnds(kept, search.brackets[j], tallies[j], inside));
        }
      }
    });

    const std::lock_guard lock(mutex_);
    for (int64_t i = 0; i < panel.count; ++i)
      searches_[i].census.Add(censuses[i]);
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
      const int64_t bin_end = bin_start + bin.count;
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
        if (bin.count > bin.capacity) return false;
        SelectRanks<Key>({bin.keys, static_cast<size_t>(bin.count)}, wanted_);
        for (const int64_t rank : wanted_) found_.push_back(bin.keys[rank]);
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
  Ranks sample_ranks_, ranks_;
  std::vector<Search<Key>> searches_;
  std::mutex mutex_;  // Guards their censuses during a pass.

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
