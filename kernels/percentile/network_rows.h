// Sorts many short columns at once, one in each lane of a vector. A sorting
// network has no branches and no shuffles, and takes the same time on any data.

#ifndef HEADRACE_KERNELS_PERCENTILE_NETWORK_ROWS_H_
#define HEADRACE_KERNELS_PERCENTILE_NETWORK_ROWS_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/types/span.h"

namespace headrace::percentile {

// The most columns that are sorted together. Every pitch is a multiple of it.
inline constexpr int64_t kNetworkLanes = 16;

// Keys in rows, of which each column is a slice.
template <class Key>
struct Columns {
  Key* keys;
  int64_t rows, count, pitch;
};

// How many keys of scratch SelectInColumns needs, aligned to 64 bytes.
inline int64_t NetworkScratchSize(int64_t rows) {
  return kNetworkLanes *
         std::max<int64_t>(16,
                           static_cast<int64_t>(std::bit_ceil<uint64_t>(rows)));
}

// Gives each row in `ranks`, which ascend, the keys that sorting would put
// there. The other rows stay as they are.
template <class Key>
void SelectInColumns(Columns<Key> columns, absl::Span<const int64_t> ranks,
                     Key* scratch);

// Counts kGreatestKey in each column, into a row of `counts`.
template <class Key>
void CountNanInColumns(Columns<Key> columns, Key* counts);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_NETWORK_ROWS_H_
