#include "headrace/kernels/percentile/sift_rows.h"

#include <algorithm>
#include <utility>

#include "headrace/kernels/percentile/keys.h"
#include "headrace/kernels/simd/dispatch.h"
#include "hwy/cache_control.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/percentile/sift_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::percentile::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Key>
using Tag = hn::CappedTag<Key, kSiftSlack>;

// Which of `keys` lie outside `bracket`. Counts those below it.
template <class D, class Key>
HWY_INLINE hn::Mask<D> Outside(D d, hn::Vec<D> keys, Bracket<Key> bracket,
                               int64_t& below) {
  const auto is_below = hn::Lt(keys, hn::Set(d, bracket.low));
  below += hn::CountTrue(d, is_below);
  return hn::Or(is_below, hn::Gt(keys, hn::Set(d, bracket.high)));
}

// The brackets are a pack, so that their ends and counts stay in registers.
template <class Key, size_t... kIndex>
int64_t SiftUnrolled(absl::Span<const Key> keys, const Bracket<Key>* from,
                     Tally* tallies, Key* kept,
                     absl::Span<const std::byte> upcoming,
                     std::index_sequence<kIndex...>) {
  const Tag<Key> d;
  const size_t lanes = hn::Lanes(d);
  const Bracket<Key> brackets[] = {from[kIndex]...};
  int64_t below[sizeof...(kIndex)] = {};
  const auto* ahead = upcoming.size() >= keys.size() * sizeof(Key)
                          ? upcoming.data()
                          : reinterpret_cast<const std::byte*>(keys.data());
  Key* end = kept;
  size_t i = 0;
  for (; i + lanes <= keys.size(); i += lanes) {
    hwy::Prefetch(ahead + i * sizeof(Key));
    const auto vector = hn::LoadU(d, keys.data() + i);
    auto outside = hn::Not(hn::MaskFalse(d));
    ((outside = hn::And(outside,
                        Outside(d, vector, brackets[kIndex], below[kIndex]))),
     ...);
    const auto inside = hn::Not(outside);
    hn::StoreU(hn::Compress(vector, inside), d, end);
    end += hn::CountTrue(d, inside);
  }
  for (; i < keys.size(); ++i) {
    const Key key = *end = keys[i];
    ((below[kIndex] += key < brackets[kIndex].low), ...);
    end +=
        ((key >= brackets[kIndex].low && key <= brackets[kIndex].high) || ...);
  }
  ((tallies[kIndex].below += below[kIndex]), ...);
  return end - kept;
}

template <class Key, size_t kCount = 1>
int64_t SiftAny(absl::Span<const Key> keys,
                absl::Span<const Bracket<Key>> brackets, Tally* tallies,
                Key* kept, absl::Span<const std::byte> upcoming) {
  if constexpr (kCount < kBracketsPerSift) {
    if (brackets.size() > kCount)
      return SiftAny<Key, kCount + 1>(keys, brackets, tallies, kept, upcoming);
  }
  return SiftUnrolled(keys, brackets.data(), tallies, kept, upcoming,
                      std::make_index_sequence<kCount>());
}

template <class Key>
int64_t Ends(absl::Span<const Key> keys, Bracket<Key> bracket, Tally& tally,
             Key* kept) {
  const Tag<Key> d;
  const size_t lanes = hn::Lanes(d);
  const auto low = hn::Set(d, bracket.low);
  const auto high = hn::Set(d, bracket.high);
  int64_t at_low = 0, at_high = 0;
  Key* end = kept;
  for (size_t i = 0; i < keys.size(); i += lanes) {
    // A last, partial vector also reads the slack, and masks it out.
    const auto present = hn::FirstN(d, std::min(lanes, keys.size() - i));
    const auto vector = hn::LoadU(d, keys.data() + i);
    at_low += hn::CountTrue(d, hn::And(present, hn::Eq(vector, low)));
    at_high += hn::CountTrue(d, hn::And(present, hn::Eq(vector, high)));
    const auto inside =
        hn::And(present, hn::And(hn::Gt(vector, low), hn::Lt(vector, high)));
    hn::StoreU(hn::Compress(vector, inside), d, end);
    end += hn::CountTrue(d, inside);
  }
  tally.at_low += at_low;
  if (bracket.high != bracket.low) tally.at_high += at_high;
  return end - kept;
}

template <class Key>
int64_t Nans(absl::Span<const Key> keys) {
  const Tag<Key> d;
  const size_t lanes = hn::Lanes(d);
  const auto nan = hn::Set(d, kGreatestKey<Key>);
  int64_t count = 0;
  size_t i = 0;
  for (; i + lanes <= keys.size(); i += lanes)
    count += hn::CountTrue(d, hn::Eq(hn::LoadU(d, keys.data() + i), nan));
  return count + std::count(keys.begin() + i, keys.end(), kGreatestKey<Key>);
}

template <class Key>
int64_t Least(absl::Span<const Key> keys) {
  const Tag<Key> d;
  const size_t lanes = hn::Lanes(d);
  if (keys.size() < lanes)
    return std::min_element(keys.begin(), keys.end()) - keys.begin();
  const size_t last = keys.size() - lanes;
  auto least = hn::LoadU(d, keys.data() + last);
  for (size_t i = 0; i < last; i += lanes)
    least = hn::Min(least, hn::LoadU(d, keys.data() + i));
  least = hn::MinOfLanes(d, least);
  for (size_t i = 0;; i = std::min(i + lanes, last)) {
    const intptr_t lane =
        hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, keys.data() + i), least));
    if (lane >= 0) return static_cast<int64_t>(i) + lane;
  }
}

}  // namespace
}  // namespace headrace::percentile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace::percentile {

template <class Key>
int64_t Sift(absl::Span<const Key> keys,
             absl::Span<const Bracket<Key>> brackets, Tally* tallies, Key* kept,
             absl::Span<const std::byte> upcoming) {
  HWY_EXPORT_T(Table, SiftAny<Key>);
  return HEADRACE_DISPATCH(Table)(keys, brackets, tallies, kept, upcoming);
}

template <class Key>
int64_t SiftEnds(absl::Span<const Key> keys, Bracket<Key> bracket, Tally& tally,
                 Key* kept) {
  HWY_EXPORT_T(Table, Ends<Key>);
  return HEADRACE_DISPATCH(Table)(keys, bracket, tally, kept);
}

template <class Key>
int64_t CountNan(absl::Span<const Key> keys) {
  HWY_EXPORT_T(Table, Nans<Key>);
  return HEADRACE_DISPATCH(Table)(keys);
}

template <class Key>
int64_t FindLeast(absl::Span<const Key> keys) {
  HWY_EXPORT_T(Table, Least<Key>);
  return HEADRACE_DISPATCH(Table)(keys);
}

#define HEADRACE_INSTANTIATE(Key)                                              \
  template int64_t Sift(absl::Span<const Key>, absl::Span<const Bracket<Key>>, \
                        Tally*, Key*, absl::Span<const std::byte>);            \
  template int64_t SiftEnds(absl::Span<const Key>, Bracket<Key>, Tally&,       \
                            Key*);                                             \
  template int64_t CountNan(absl::Span<const Key>);                            \
  template int64_t FindLeast(absl::Span<const Key>)
HEADRACE_INSTANTIATE(int32_t);
HEADRACE_INSTANTIATE(int64_t);
#undef HEADRACE_INSTANTIATE

}  // namespace headrace::percentile
#endif
