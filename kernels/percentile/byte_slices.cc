#include "headrace/kernels/percentile/byte_slices.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <vector>

#include "headrace/core/threads.h"
#include "headrace/kernels/percentile/key_rows.h"
#include "headrace/kernels/percentile/panels.h"
#include "headrace/kernels/percentile/positions.h"

namespace headrace::percentile {
namespace {

constexpr int kValues = 256;
constexpr int64_t kWidestBytePanel = 32;

using Histogram = std::array<int64_t, kValues>;

// Narrow counters fit the cache. The padding keeps equal values of neighbouring
// tables in different cache sets.
using Table = std::array<uint32_t, kValues + 16>;
constexpr int64_t kMostPerTable = int64_t{1} << 30;

// Counts each column of `grid` in a table of its own.
void CountColumns(const Grid grid, Table* tables) {
  constexpr int64_t kUnroll = 8;
  const auto* row = reinterpret_cast<const uint8_t*>(grid.data);
  for (int64_t i = 0; i < grid.rows; ++i) {
    const uint8_t* bytes = row + i * grid.row_stride;
    __builtin_prefetch(row + std::min(i + 32, grid.rows - 1) * grid.row_stride);
    int64_t column = 0;
    for (; grid.column_stride == 1 && column + kUnroll <= grid.columns;
         column += kUnroll) {
#pragma GCC unroll 8
      for (int64_t j = 0; j < kUnroll; ++j)
        ++(tables + column)[j][(bytes + column)[j]];
    }
    for (; column < grid.columns; ++column)
      ++tables[column][bytes[column * grid.column_stride]];
  }
}

// Counts a panel's bytes. A narrow panel gets several tables for each slice and
// uses them in turn, so that a run of one value does not wait on one counter.
class PanelCounter {
 public:
  PanelCounter(const Slices& slices, Range panel)
      : slices_(slices), panel_(panel) {
    constexpr int64_t kLongEnough = 4096;
    const bool joined =
        panel.count == 1 || slices.elements().run_stride() ==
                                panel.count * slices.starts().run_stride();
    if (joined && panel.count < 8 &&
        slices.starts().run_length() % panel.count == 0)
      copies_ = slices.length() < kLongEnough
                    ? 2
                    : 8 / std::gcd<int64_t>(8, panel.count);
    tables_.resize(copies_ * panel.count);
  }

  // At most kMostPerTable elements in all.
  void Count(Range elements) {
    const Walk& along = slices_.elements();
    const Walk& across = slices_.starts();
    const int64_t step =
        panel_.count == 1 ? along.run_stride() : across.run_stride();
    along.ForEachRun(
        elements.first, elements.count,
        [&](int64_t row_offset, int64_t, int64_t rows) {
          across.ForEachRun(
              panel_.first, panel_.count,
              [&](int64_t offset, int64_t column, int64_t columns) {
                const std::byte* data = slices_.data() + row_offset + offset;
                const int64_t folded =
                    columns == panel_.count ? rows / copies_ : 0;
                const int64_t done = folded * copies_;
                CountColumns({data, folded, along.run_stride() * copies_,
                              columns * copies_, step},
                             tables_.data());
                if (done < rows)
                  CountColumns({data + done * along.run_stride(), rows - done,
                                along.run_stride(), columns, step},
                               &tables_[column]);
              });
        });
  }

  void AddTo(Histogram* histograms) const {
    for (size_t i = 0; i < tables_.size(); ++i) {
      Histogram& histogram = histograms[i % panel_.count];
      for (int value = 0; value < kValues; ++value)
        histogram[value] += tables_[i][value];
    }
  }

 private:
  const Slices& slices_;
  const Range panel_;
  int64_t copies_ = 1;
  std::vector<Table> tables_;
};

void FindRanks(DType dtype, const Histogram& histogram,
               absl::Span<const int64_t> ranks, int32_t* keys) {
  int32_t key = dtype == DType::kInt8 ? -128 : 0;
  int64_t reached = histogram[key & 0xff];
  for (const int64_t rank : ranks) {
    while (reached <= rank) reached += histogram[++key & 0xff];
    *keys++ = dtype == DType::kBool ? std::min(key, 1) : key;
  }
}

}  // namespace

absl::Status ReduceByteSlices(const Slices& slices,
                              const Estimator<int32_t>& estimator) {
  const int64_t width =
      slices.interleaved() ? std::min(kWidestBytePanel, slices.count()) : 1;
  Ranks ranks = estimator.NewRanks();
  ranks.SetCount(slices.length());
  return ShareSlices(slices, width, /*splits_slices=*/true, [&](Range share) {
    std::vector<Histogram> histograms;
    std::vector<int32_t> keys(ranks.needed().size());
    std::mutex mutex;
    ForEachPart(share, width, [&](Range panel) {
      histograms.assign(panel.count, {});
      ParallelFor(slices.length(), 4 * kElementsPerTask / panel.count,
                  [&](int64_t begin, int64_t end) {
                    ForEachPart({begin, end - begin}, kMostPerTable,
                                [&](Range elements) {
                                  PanelCounter counter(slices, panel);
                                  counter.Count(elements);
                                  const std::lock_guard lock(mutex);
                                  counter.AddTo(histograms.data());
                                });
                  });
      for (int64_t i = 0; i < panel.count; ++i) {
        FindRanks(slices.dtype(), histograms[i], ranks.needed(), keys.data());
        estimator.WriteSlice(slices.ResultIndex(panel.first + i), ranks,
                             keys.data());
      }
    });
    return absl::OkStatus();
  });
}

}  // namespace headrace::percentile
