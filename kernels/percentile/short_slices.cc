#include "headrace/kernels/percentile/short_slices.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "headrace/kernels/percentile/network_rows.h"
#include "headrace/kernels/percentile/panels.h"
#include "headrace/kernels/percentile/positions.h"

namespace headrace::percentile {
namespace {

// Interleaved slices want wide panels, for long reads from each row, and fill
// part of the L2 cache. Other panels fit the L1 cache.
template <class Key>
int64_t PanelWidth(const Slices& slices) {
  const int64_t bytes = slices.interleaved() ? 256 << 10 : 8 << 10;
  const int64_t fitting =
      bytes / (slices.length() * int64_t{sizeof(Key)}) & -kNetworkLanes;
  return std::min(std::clamp(fitting, kNetworkLanes, kWidestPanel),
                  RoundUp(slices.count(), kNetworkLanes));
}

template <class Key>
class PanelSorter {
 public:
  PanelSorter(const Slices& slices, const Estimator<Key>& estimator,
              int64_t width)
      : slices_(slices),
        estimator_(estimator),
        ranks_(estimator.NewRanks()),
        // An odd number of cache lines spreads a column over the cache's sets.
        pitch_(width | kNetworkLanes) {
    ranks_.SetCount(slices.length());
  }

  absl::Status Allocate() {
    return scratch_.Reserve(NetworkScratchSize(slices_.length()) +
                            pitch_ * slices_.length());
  }

  void Reduce(Range panel) {
    const int64_t length = slices_.length();
    const Columns<Key> columns = {scratch_.data() + NetworkScratchSize(length),
                                  length, panel.count, pitch_};
    if (!slices_.LoadAsColumns(panel, {0, length}, columns.keys, pitch_))
      return ReduceWhole(panel, columns);

    Key nan_counts[kWidestPanel];
    CountNanInColumns(columns, nan_counts);
    if (estimator_.question().omit_nan) {
      ReduceRagged(panel, columns, nan_counts);
    } else {
      ReduceWhole(panel, columns);
    }
    for (int64_t i = 0; i < panel.count; ++i) {
      if (estimator_.UsableCount(length, nan_counts[i]) == 0)
        estimator_.WriteNan(slices_.ResultIndex(panel.first + i));
    }
  }

 private:
  // For slices with equally many values, and so the same quantile positions.
  void ReduceWhole(Range panel, Columns<Key> columns) {
    SelectInColumns(columns, ranks_.needed(), scratch_.data());
    const Walk& results = slices_.results();
    results.ForEachRun(panel.first, panel.count,
                       [&](int64_t offset, int64_t column, int64_t count) {
                         const ResultRun run = {slices_.first_result() + offset,
                                                results.run_stride(), count};
                         for (size_t quantile = 0;
                              quantile < ranks_.positions().size(); ++quantile)
                           Write(quantile, run, ranks_.positions()[quantile],
                                 columns.keys + column);
                       });
  }

  // For slices whose counts of values differ, because NaN is omitted.
  void ReduceRagged(Range panel, Columns<Key> columns, const Key* nan_counts) {
    if (every_rank_.empty()) {
      every_rank_.resize(columns.rows);
      std::iota(every_rank_.begin(), every_rank_.end(), 0);
    }
    SelectInColumns(columns, every_rank_, scratch_.data());
    const Question& question = estimator_.question();
    for (int64_t i = 0; i < panel.count; ++i) {
      const int64_t count = columns.rows - nan_counts[i];
      if (count == 0) continue;
      const ResultRun run = {slices_.ResultIndex(panel.first + i)};
      for (size_t quantile = 0; quantile < question.fractions.size();
           ++quantile)
        Write(quantile, run,
              Locate(question.method, question.fractions[quantile], count),
              columns.keys + i);
    }
  }

  void Write(size_t quantile, ResultRun run, Position position,
             const Key* column) const {
    estimator_.Write(quantile, run, position.weight,
                     column + position.rank * pitch_,
                     column + position.upper_rank() * pitch_);
  }

  const Slices& slices_;
  const Estimator<Key>& estimator_;
  Ranks ranks_;
  const int64_t pitch_;
  // The sorting network's scratch, then the panel's keys.
  Scratch<Key> scratch_;
  std::vector<int64_t> every_rank_;
};

}  // namespace

template <class Key>
absl::Status ReduceShortSlices(const Slices& slices,
                               const Estimator<Key>& estimator) {
  const int64_t width = PanelWidth<Key>(slices);
  return ShareSlices(
      slices, width, /*splits_slices=*/false, [&](Range share) -> absl::Status {
        PanelSorter<Key> sorter(slices, estimator, width);
        ABSL_RETURN_IF_ERROR(sorter.Allocate());
        ForEachPart(share, width, [&](Range panel) { sorter.Reduce(panel); });
        return absl::OkStatus();
      });
}

template absl::Status ReduceShortSlices(const Slices&,
                                        const Estimator<int32_t>&);
template absl::Status ReduceShortSlices(const Slices&,
                                        const Estimator<int64_t>&);

}  // namespace headrace::percentile
