#include "headrace/kernels/percentile/weighted_slices.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "absl/types/span.h"
#include "headrace/core/value.h"
#include "headrace/kernels/percentile/keys.h"
#include "headrace/kernels/percentile/panels.h"
#include "hwy/base.h"
#include "hwy/contrib/sort/vqsort.h"

namespace headrace::percentile {
namespace {

// The high half is a key, made unsigned, and the low half is the bits of its
// weight. So equal values sort by weight, and the running sum does not depend
// on the layout.
using Entry = hwy::uint128_t;

constexpr uint64_t kSignBit = uint64_t{1} << 63;
constexpr int64_t kBlock = 512;

template <class Key>
Key KeyOf(const Entry& entry) {
  return static_cast<Key>(static_cast<int64_t>(entry.hi ^ kSignBit));
}
double WeightOf(const Entry& entry) { return std::bit_cast<double>(entry.lo); }

template <class Key>
void LoadWeights(const Slices& weights, int64_t slice, Range block,
                 double* values) {
  Key keys[kBlock];
  weights.LoadAsRows({slice, 1}, block, keys, kBlock);
  VisitKeyed<Key>(weights.dtype(), [&]<class T>(T) {
    std::transform(keys, keys + block.count, values, KeyCodec<T>::Real);
  });
}

// Fills `entries` with the slice's values, except omitted NaN, and returns
// their count.
template <class Key>
absl::StatusOr<int64_t> LoadEntries(const Slices& slices, const Slices& weights,
                                    int64_t slice, bool omit_nan,
                                    Entry* entries) {
  const auto load_weights = HasWideKeys(weights.dtype()) ? LoadWeights<int64_t>
                                                         : LoadWeights<int32_t>;
  int64_t count = 0;
  for (int64_t first = 0; first < slices.length(); first += kBlock) {
    const Range block = {first, std::min(kBlock, slices.length() - first)};
    Key keys[kBlock];
    double values[kBlock];
    const bool omits =
        slices.LoadAsRows({slice, 1}, block, keys, kBlock) && omit_nan;
    load_weights(weights, slice, block, values);
    for (int64_t i = 0; i < block.count; ++i) {
      const bool omitted = omits && keys[i] == kGreatestKey<Key>;
      if (values[i] < 0 || (!omitted && !std::isfinite(values[i])))
        return InvalidArgument("weights must be finite and not negative, not ",
                               FormatValue(values[i]));
      if (omitted) continue;
      entries[count].hi = static_cast<uint64_t>(int64_t{keys[i]}) ^ kSignBit;
      entries[count++].lo = std::bit_cast<uint64_t>(values[i]);
    }
  }
  return count;
}

// With a `doubt`, ties are in any order, so that a share may be off by that
// part of itself. It then returns false if that could change a result.
template <class Key>
absl::StatusOr<bool> ReduceSorted(absl::Span<Entry> entries, double doubt,
                                  bool is_float, int64_t index,
                                  const Estimator<Key>& estimator) {
  if (entries.empty()) {
    estimator.WriteNan(index);
    return true;
  }
  double total = 0;
  for (Entry& entry : entries)
    entry.lo = std::bit_cast<uint64_t>(total += WeightOf(entry));
  if (doubt > 0 && std::isinf(2 * total)) return false;
  if (total == 0 || std::isinf(total))
    return InvalidArgument("weights sum to ", FormatValue(total),
                           " in a slice");
  if (is_float && KeyOf<Key>(entries.back()) == kGreatestKey<Key>) {
    estimator.WriteNan(index);
    return true;
  }
  const Question& question = estimator.question();
  for (size_t quantile = 0; quantile < question.fractions.size(); ++quantile) {
    const double fraction =
        RoundTo(question.weight_dtype, question.fractions[quantile]);
    const auto find = [&](double factor) {
      return KeyOf<Key>(*std::partition_point(
          entries.begin(), entries.end() - 1, [&](const Entry& entry) {
            const double share = RoundTo(question.weight_dtype,
                                         WeightOf(entry) / total * factor);
            return share == 0 || share < fraction;
          }));
    };
    const Key key = find(1 - doubt);
    if (doubt > 0 && key != find(1 + doubt)) return false;
    estimator.Write(quantile, {index}, 0, &key, &key);
  }
  return true;
}

}  // namespace

template <class Key>
absl::Status ReduceWeightedSlices(const Slices& slices, const Slices& weights,
                                  const Estimator<Key>& estimator) {
  return ShareSlices(
      slices, 1, /*splits_slices=*/false, [&](Range share) -> absl::Status {
        Scratch<Entry> entries;
        ABSL_RETURN_IF_ERROR(entries.Reserve(slices.length()));
        for (int64_t slice = share.first; slice < share.first + share.count;
             ++slice) {
          // Values with weights often come in order, as the bins of a histogram
          // do. A first try then sorts nothing.
          for (bool is_done = false, is_first = true; !is_done;
               is_first = false) {
            ABSL_ASSIGN_OR_RETURN(
                const size_t count,
                LoadEntries<Key>(slices, weights, slice,
                                 estimator.question().omit_nan,
                                 entries.data()));
            const absl::Span<Entry> loaded(entries.data(), count);
            const bool sorts =
                !is_first ||
                !std::ranges::is_sorted(
                    loaded, {}, [](const Entry& entry) { return entry.hi; });
            if (sorts) hwy::VQSort(loaded.data(), count, hwy::SortAscending());
            const double doubt =
                sorts ? 0 : 8 * DBL_EPSILON * static_cast<double>(count);
            ABSL_ASSIGN_OR_RETURN(
                is_done, ReduceSorted(loaded, doubt, IsFloat(slices.dtype()),
                                      slices.ResultIndex(slice), estimator));
          }
        }
        return absl::OkStatus();
      });
}

template absl::Status ReduceWeightedSlices(const Slices&, const Slices&,
                                           const Estimator<int32_t>&);
template absl::Status ReduceWeightedSlices(const Slices&, const Slices&,
                                           const Estimator<int64_t>&);

}  // namespace headrace::percentile
