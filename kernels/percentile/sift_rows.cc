#include "headrace/kernels/percentile/sift_rows.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "headrace/kernels/percentile/keys.h"
#include "headrace/kernels/simd/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/percentile/sift_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// foreach_target.h comes first.
#include "headrace/kernels/simd/unaligned-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::percentile::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, kSiftSlack>;

template <class Mask, class... Rest>
HWY_INLINE Mask AndAll(Mask first, Rest... rest) {
  ((first = hn::And(first, rest)), ...);
  return first;
}

// Which of `values` lie below `low`. Also counts them in `count`.
template <class D, class Counts>
HWY_INLINE hn::Mask<D> Below(D d, hn::Vec<D> values, hn::TFromD<D> low,
                             Counts& count) {
  const auto is_below = hn::Lt(values, hn::Set(d, low));
  count = hn::Sub(count, hn::BitCast(hn::RebindToSigned<D>(),
                                     hn::VecFromMask(d, is_below)));
  return is_below;
}

// Which of `values` lie in no bracket, given a mask for each bracket of the
// values below it. With several brackets it is quicker to look up the one end
// that can matter: that of the last bracket to start below the value.
template <class D, size_t... kIndex, class... Masks>
HWY_INLINE hn::Mask<D> Outside(D d, hn::Vec<D> values,
                               const hn::TFromD<D>* highs,
                               std::index_sequence<0, kIndex...>,
                               hn::Mask<D> below_first, Masks... below) {
  constexpr size_t kLast = sizeof...(kIndex);
  if constexpr (kLast >= 2 && !HWY_HAVE_SCALABLE &&
                kLast < HWY_MAX_LANES_D(D)) {
    const hn::RebindToSigned<D> di;
    auto index = hn::Set(di, kLast);
    ((index = hn::Add(index, hn::BitCast(di, hn::VecFromMask(d, below)))), ...);
    const auto high =
        hn::TableLookupLanes(hn::LoadU(d, highs), hn::IndicesFromVec(d, index));
    return hn::Or(below_first, hn::Gt(values, high));
  } else {
    return AndAll(hn::Or(below_first, hn::Gt(values, hn::Set(d, highs[0]))),
                  hn::Or(below, hn::Gt(values, hn::Set(d, highs[kIndex])))...);
  }
}

// Each vector's mask takes whole bytes.
template <class D>
HWY_INLINE size_t MaskBytes(D d) {
  return (hn::Lanes(d) + 7) / 8;
}

// Marks the elements that are in a bracket. It does not copy them: a store
// whose address waits on a comparison holds up the loads after it, on CPUs that
// do not speculate past stores. `below` is a zero for each bracket; as a
// parameter pack, the counts stay in registers.
template <class T, size_t... kIndex, class... Counts>
HWY_NOINLINE void Mark(const std::byte* at, size_t vectors,
                       const Bracket<T>* from, Tally* tallies, uint8_t* masks,
                       std::index_sequence<kIndex...> indices,
                       Counts... below) {
  constexpr int64_t kBytesAhead = 3072;
  const Tag<T> d;
  const T lows[] = {from[kIndex].low...};
  const T highs[kSiftSlack] = {from[kIndex].high...};
  for (size_t i = 0; i < vectors; ++i, at += hn::Lanes(d) * sizeof(T)) {
    internal::PrefetchAt(at, kBytesAhead);
    const auto values = headrace::HWY_NAMESPACE::LoadBytes(d, at);
    hn::StoreMaskBits(
        d,
        hn::Not(Outside(d, values, highs, indices,
                        Below(d, values, lows[kIndex], below)...)),
        masks + i * MaskBytes(d));
  }
  std::memset(masks + vectors * MaskBytes(d), 0, sizeof(uint64_t));
  ((tallies[kIndex].below +=
    hn::ReduceSum(hn::RebindToSigned<Tag<T>>(), below)),
   ...);
}

// Copies the marked elements, and returns the end of `kept`. A word of masks
// with few marks is scanned bit by bit, in fours: a loop that ended at the last
// mark would be mispredicted for most words.
template <class Bits>
HWY_NOINLINE std::byte* CopyMarked(const std::byte* elements, size_t vectors,
                                   const uint8_t* masks, std::byte* kept) {
  static_assert(HWY_IS_LITTLE_ENDIAN);
  const Tag<Bits> d;
  const size_t vector_size = hn::Lanes(d) * sizeof(Bits);
  const size_t per_word = sizeof(uint64_t) / MaskBytes(d);
  const size_t lanes_per_byte = std::min<size_t>(hn::Lanes(d), 8);
  for (size_t first = 0; first < vectors; first += per_word) {
    uint64_t word;
    std::memcpy(&word, masks + first * MaskBytes(d), sizeof word);
    if (const size_t marks = hwy::PopCount(word); marks <= 2 * per_word) {
      for (std::byte* to = kept; word != 0;) {
        HWY_UNROLL(4)
        for (int i = 0; i < 4; ++i, word &= word - 1, to += sizeof(Bits)) {
          const size_t bit = std::countr_zero(word) % 64;
          std::memcpy(to,
                      elements + first * vector_size +
                          (bit / 8 * lanes_per_byte + bit % 8) * sizeof(Bits),
                      sizeof(Bits));
        }
      }
      kept += marks * sizeof(Bits);
      continue;
    }
    for (size_t i = first; i < std::min(first + per_word, vectors); ++i) {
      const auto marked = hn::LoadMaskBits(d, masks + i * MaskBytes(d));
      const auto values =
          headrace::HWY_NAMESPACE::LoadBytes(d, elements + i * vector_size);
      headrace::HWY_NAMESPACE::StoreBytes(hn::Compress(values, marked), d,
                                          kept);
      kept += hn::CountTrue(d, marked) * sizeof(Bits);
    }
  }
  return kept;
}

// Recurses until there is an index for each bracket.
template <class T, size_t... kIndex>
int64_t SiftAny(const std::byte* elements, int64_t count,
                absl::Span<const Bracket<T>> brackets, Tally* tallies,
                std::byte* kept) {
  constexpr size_t kCount = sizeof...(kIndex);
  if constexpr (kCount < kBracketsPerSift) {
    if (brackets.size() > kCount)
      return SiftAny<T, kIndex..., kCount>(elements, count, brackets, tallies,
                                           kept);
  }
  const hn::RebindToSigned<Tag<T>> d;
  const size_t vectors = count / hn::Lanes(d);
  uint8_t masks[kMostSiftedBytes / sizeof(T) + sizeof(uint64_t)];
  Mark(elements, vectors, brackets.data(), tallies, masks,
       std::index_sequence<kIndex...>(),
       (static_cast<void>(kIndex), hn::Zero(d))...);
  std::byte* end =
      CopyMarked<hwy::MakeSigned<T>>(elements, vectors, masks, kept);
  for (auto i = static_cast<int64_t>(vectors * hn::Lanes(d)); i < count; ++i) {
    T value;
    std::memcpy(&value, elements + i * sizeof(T), sizeof(T));
    std::memcpy(end, &value, sizeof(T));
    ((tallies[kIndex].below += value < brackets[kIndex].low), ...);
    if (!((value < brackets[kIndex].low || value > brackets[kIndex].high) &&
          ...))
      end += sizeof(T);
  }
  return (end - kept) / int64_t{sizeof(T)};
}

template <class T>
int64_t SiftFirst(const std::byte* elements, int64_t count,
                  absl::Span<const Bracket<T>> brackets, Tally* tallies,
                  std::byte* kept) {
  return SiftAny<T, 0>(elements, count, brackets, tallies, kept);
}

template <class Key>
int64_t Ends(absl::Span<const Key> keys, Bracket<Key> bracket, Tally& tally,
             Key* kept) {
  const Tag<Key> d;
  const size_t lanes = hn::Lanes(d);
  const auto low = hn::Set(d, bracket.low);
  const auto high = hn::Set(d, bracket.high);
  auto at_low = hn::Zero(d), at_high = at_low;
  Key* end = kept;
  const auto take = [&](size_t i, auto present) HWY_ATTR {
    const auto vector = hn::LoadU(d, keys.data() + i);
    at_low = hn::Sub(at_low, hn::VecFromMask(d, present(hn::Eq(vector, low))));
    at_high =
        hn::Sub(at_high, hn::VecFromMask(d, present(hn::Eq(vector, high))));
    const auto inside =
        present(hn::And(hn::Gt(vector, low), hn::Lt(vector, high)));
    hn::StoreU(hn::Compress(vector, inside), d, end);
    end += hn::CountTrue(d, inside);
  };
  size_t i = 0;
  for (; i + lanes <= keys.size(); i += lanes)
    take(i, [](auto mask) HWY_ATTR { return mask; });
  // A last, partial vector also reads the slack, and masks it out.
  take(i, [&](auto mask) HWY_ATTR {
    return hn::And(mask, hn::FirstN(d, keys.size() - i));
  });
  tally.at_low += hn::ReduceSum(d, at_low);
  if (bracket.high != bracket.low) tally.at_high += hn::ReduceSum(d, at_high);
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

template <class T>
int64_t Sift(const std::byte* elements, int64_t count,
             absl::Span<const Bracket<T>> brackets, Tally* tallies,
             std::byte* kept) {
  HWY_EXPORT_T(Table, SiftFirst<T>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(elements, count, brackets, tallies,
                                       kept);
}

template <class Key>
int64_t SiftEnds(absl::Span<const Key> keys, Bracket<Key> bracket, Tally& tally,
                 Key* kept) {
  HWY_EXPORT_T(Table, Ends<Key>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(keys, bracket, tally, kept);
}

template <class Key>
int64_t CountNan(absl::Span<const Key> keys) {
  HWY_EXPORT_T(Table, Nans<Key>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(keys);
}

template <class Key>
int64_t FindLeast(absl::Span<const Key> keys) {
  HWY_EXPORT_T(Table, Least<Key>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(keys);
}

#define HEADRACE_INSTANTIATE(Key, Float)                                       \
  template int64_t Sift(const std::byte*, int64_t,                             \
                        absl::Span<const Bracket<Key>>, Tally*, std::byte*);   \
  template int64_t Sift(const std::byte*, int64_t,                             \
                        absl::Span<const Bracket<Float>>, Tally*, std::byte*); \
  template int64_t SiftEnds(absl::Span<const Key>, Bracket<Key>, Tally&,       \
                            Key*);                                             \
  template int64_t CountNan(absl::Span<const Key>);                            \
  template int64_t FindLeast(absl::Span<const Key>)
HEADRACE_INSTANTIATE(int32_t, float);
HEADRACE_INSTANTIATE(int64_t, double);
#undef HEADRACE_INSTANTIATE

}  // namespace headrace::percentile
#endif
