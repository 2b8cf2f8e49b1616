#include "headrace/kernels/percentile/byte_slices.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <mutex>
#include <numeric>
#include <vector>

#include "headrace/core/threads.h"
#include "headrace/kernels/percentile/byte_rows.h"
#include "headrace/kernels/percentile/panels.h"
#include "headrace/kernels/percentile/positions.h"
#include "headrace/kernels/percentile/sampling.h"

namespace headrace::percentile {
namespace {

// Bytes are indexed by level: their value's place in order, from 0.
constexpr int kLevels = 256;
using Histogram = std::array<int64_t, kLevels>;

// The levels up to which a histogram's cumulative count is exact. Bytes between
// two such limits may all be counted at the upper limit.
using Limits = std::bitset<kLevels>;

// XOR with the result turns a byte into its level.
uint8_t FlipOf(DType dtype) { return dtype == DType::kInt8 ? 0x80 : 0; }

int LevelOf(const Histogram& histogram, int64_t rank) {
  int level = 0;
  while (rank >= histogram[level] && level < kLevels - 1)
    rank -= histogram[level++];
  return level;
}

// The byte stride from one slice of the panel to the next, or along a lone one.
int64_t ColumnStride(const Slices& slices, Range panel) {
  return (panel.count == 1 ? slices.elements() : slices.starts()).run_stride();
}

bool IsOneRun(const Slices& slices, Range panel) {
  return panel.first % slices.starts().run_length() + panel.count <=
         slices.starts().run_length();
}

// Whether each row of the panel goes on where the last one ends.
bool RowsJoin(const Slices& slices, Range panel) {
  return IsOneRun(slices, panel) &&
         slices.elements().run_stride() ==
             panel.count * ColumnStride(slices, panel);
}

// Counts the bytes in part of a panel: against `limits`, one set for each
// slice, or as full histograms if `limits` is empty. Rows that follow each
// other in memory are merged into wider rows, which fill a vector and spread a
// run of equal values over several counters.
class PanelCounter {
 public:
  static constexpr int64_t kMostElements = int64_t{1} << 31;

  PanelCounter(const Slices& slices, Range panel,
               absl::Span<const Limits> limits)
      : slices_(slices), panel_(panel), flip_(FlipOf(slices.dtype())) {
    const int64_t step = !limits.empty()   ? kColumnStep
                         : panel.count < 8 ? 8
                                           : 1;
    if (RowsJoin(slices, panel)) fold_ = step / std::gcd(step, panel.count);
    const int64_t width = fold_ * panel.count;
    tables_.resize(limits.empty() ? width : panel.count);

    for (const Limits& set : limits)
      limit_count_ = std::max(
          limit_count_, RoundUp(static_cast<int64_t>(set.count()), kLimitStep));
    limits_.assign(limit_count_ * width, kLevels - 1);
    above_.resize(limits_.size());
    for (int64_t slice = 0; slice < std::ssize(limits); ++slice) {
      int64_t row = 0;
      for (int level = 0; level < kLevels; ++level) {
        if (!limits[slice][level]) continue;
        for (int64_t column = slice; column < width; column += panel.count)
          limits_[row * width + column] = level;
        ++row;
      }
    }
  }

  void Count(Range elements) {
    const Walk& along = slices_.elements();
    const int64_t step = ColumnStride(slices_, panel_);
    along.ForEachRun(
        elements.first, elements.count,
        [&](int64_t row_offset, int64_t, int64_t rows) {
          slices_.starts().ForEachRun(
              panel_.first, panel_.count,
              [&](int64_t offset, int64_t column, int64_t columns) {
                const std::byte* data = slices_.data() + row_offset + offset;
                const Grid folded = {data, rows / fold_,
                                     along.run_stride() * fold_,
                                     columns * fold_, step};
                if (limits_.empty()) {
                  CountBytes(folded, &tables_[column]);
                } else {
                  CountBytesAbove(folded, flip_, limits_.data(), limit_count_,
                                  above_.data());
                  compared_rows_ += folded.rows;
                }
                const int64_t left = rows % fold_;
                if (left > 0)
                  CountBytes({data + (rows - left) * along.run_stride(), left,
                              along.run_stride(), columns, step},
                             tables_.data());
              });
        });
  }

  void AddTo(absl::Span<Histogram> histograms) const {
    for (size_t i = 0; i < tables_.size(); ++i) {
      Histogram& histogram = histograms[i % panel_.count];
      for (int half = 0; half < kLevels; half += 128) {
        const uint32_t* counts = &tables_[i][half ^ flip_];
        for (int level = 0; level < 128; ++level)
          histogram[half + level] += counts[level];
      }
    }
    const int64_t width = limits_.empty() ? 0 : fold_ * panel_.count;
    for (int64_t column = 0; column < width; ++column) {
      Histogram& histogram = histograms[column % panel_.count];
      int64_t left = compared_rows_;
      for (size_t at = column; at < limits_.size(); at += width) {
        histogram[limits_[at]] += left - above_[at];
        left = above_[at];
      }
      histogram.back() += left;
    }
  }

 private:
  const Slices& slices_;
  const Range panel_;
  const uint8_t flip_;
  int64_t fold_ = 1;
  std::vector<ByteTable> tables_;
  int64_t limit_count_ = 0, compared_rows_ = 0;
  std::vector<uint8_t> limits_;
  std::vector<uint32_t> above_;
};

class PanelReducer {
 public:
  PanelReducer(const Slices& slices, const Estimator<int32_t>& estimator)
      : slices_(slices), estimator_(estimator), ranks_(estimator.NewRanks()) {
    ranks_.SetCount(slices.length());
    keys_.resize(ranks_.needed().size());
  }

  void Reduce(Range panel) {
    const std::vector<Limits> limits = ChooseLimits(panel);
    if (!CountAndWrite(panel, limits)) CountAndWrite(panel, {});
  }

 private:
  // Returns no limits if vectors cannot read the panel, or would save less than
  // the sample costs.
  std::vector<Limits> ChooseLimits(Range panel) {
    constexpr int64_t kShortest = 1 << 14;
    constexpr int64_t kShortestRun = 512;
    constexpr size_t kMostLimits = 64;
    const bool fills_vectors =
        RowsJoin(slices_, panel) ||
        (IsOneRun(slices_, panel) && panel.count % kColumnStep == 0);
    if (!fills_vectors || ColumnStride(slices_, panel) != 1 ||
        slices_.length() < kShortest ||
        slices_.elements().run_length() < kShortestRun)
      return {};

    const Sampling sampling(slices_.length(), 1);
    const std::byte* start =
        slices_.data() + slices_.starts().Offset(panel.first);
    const uint8_t flip = FlipOf(slices_.dtype());
    histograms_.assign(panel.count, {});
    sampling.Draw(
        start, slices_.elements(),
        [&](int64_t, absl::Span<const std::byte* const> rows) {
          for (const std::byte* row : rows) {
            for (int64_t i = 0; i < panel.count; ++i)
              ++histograms_[i][std::to_integer<uint8_t>(row[i]) ^ flip];
          }
        });

    Ranks ranks = estimator_.NewRanks();
    ranks.SetCount(sampling.size());
    std::vector<Window> windows;
    sampling.FindWindows(ranks.needed(), sampling.size(), windows);
    std::vector<Limits> limits(panel.count);
    for (int64_t i = 0; i < panel.count; ++i) {
      for (const Window& window : windows) {
        const int low = LevelOf(histograms_[i], window.low),
                  high = LevelOf(histograms_[i], window.high);
        for (int level = std::max(low - 1, 0); level <= high; ++level)
          limits[i].set(level);
      }
      if (limits[i].count() > kMostLimits) return {};
    }
    return limits;
  }

  // Returns false if the limits are too coarse to determine a rank's value.
  bool CountAndWrite(Range panel, absl::Span<const Limits> limits) {
    histograms_.assign(panel.count, {});
    ParallelFor(slices_.length(), 8 * kElementsPerTask / panel.count,
                [&](int64_t begin, int64_t end) {
                  ForEachPart({begin, end - begin}, PanelCounter::kMostElements,
                              [&](Range elements) {
                                PanelCounter counter(slices_, panel, limits);
                                counter.Count(elements);
                                const std::lock_guard lock(mutex_);
                                counter.AddTo(absl::MakeSpan(histograms_));
                              });
                });
    for (int64_t i = 0; i < panel.count; ++i) {
      const auto is_exact = [&](int level) {
        return limits.empty() || level < 0 || level == kLevels - 1 ||
               limits[i][level];
      };
      for (size_t j = 0; j < keys_.size(); ++j) {
        const int level = LevelOf(histograms_[i], ranks_.needed()[j]);
        if (!is_exact(level - 1) || !is_exact(level)) return false;
        keys_[j] = slices_.dtype() == DType::kBool
                       ? std::min(level, 1)
                       : level - FlipOf(slices_.dtype());
      }
      estimator_.WriteSlice(slices_.ResultIndex(panel.first + i), ranks_,
                            keys_.data());
    }
    return true;
  }

  const Slices& slices_;
  const Estimator<int32_t>& estimator_;
  Ranks ranks_;
  std::vector<int32_t> keys_;
  std::vector<Histogram> histograms_;
  std::mutex mutex_;  // Guards histograms_ while threads count.
};

}  // namespace

absl::Status ReduceByteSlices(const Slices& slices,
                              const Estimator<int32_t>& estimator) {
  const int64_t width = slices.interleaved() ? kColumnStep : 1;
  return ShareSlices(slices, width, /*splits_slices=*/true, [&](Range share) {
    PanelReducer reducer(slices, estimator);
    ForEachPart(share, width, [&](Range panel) { reducer.Reduce(panel); });
    return absl::OkStatus();
  });
}

}  // namespace headrace::percentile
