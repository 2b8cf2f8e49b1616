// A parameter with a value before and after each axis, in NumPy's forms:
//
//   4                   every axis, both sides
//   {1, 2}              before and after, on every axis
//   {{0, 0}, {4, 4}}    a pair for each axis
//
// Text and Python may also give [[1], [2]], which is one value for each axis,
// and for widths a dict from some axes to a width or a pair.

#ifndef HEADRACE_KERNELS_PAD_PER_SIDE_H_
#define HEADRACE_KERNELS_PAD_PER_SIDE_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/core/param_traits.h"
#include "headrace/core/status.h"
#include "headrace/core/value.h"

namespace headrace {

// T is int64_t, double, or Value for a number of any type.
template <class T>
class PerSide {
 public:
  struct Pair {
    template <std::convertible_to<T> A, std::convertible_to<T> B>
    Pair(A first, B second)
        : before(std::move(first)), after(std::move(second)) {}

    T before, after;
  };

  PerSide() : PerSide(0) {}
  template <std::convertible_to<T> A>
  PerSide(const A& all) : PerSide(all, all) {}
  template <std::convertible_to<T> A, std::convertible_to<T> B>
  PerSide(A before, B after)
      : pairs_(1, Pair(std::move(before), std::move(after))) {}
  PerSide(std::initializer_list<Pair> pairs) : pairs_(pairs) {}
  PerSide(std::vector<Pair> pairs) : pairs_(std::move(pairs)) {}

  // pairs[i] is for axes[i], which may count from the end. Other axes get 0.
  static PerSide OnAxes(std::vector<int64_t> axes, std::vector<Pair> pairs) {
    PerSide named(std::move(pairs));
    named.axes_ = std::move(axes);
    return named;
  }

  // A pair for each axis, or an error if the form does not fit that rank.
  absl::StatusOr<std::vector<Pair>> Broadcast(int rank) const;

  const std::vector<Pair>& pairs() const { return pairs_; }
  const std::optional<std::vector<int64_t>>& axes() const { return axes_; }

 private:
  std::vector<Pair> pairs_;
  std::optional<std::vector<int64_t>> axes_;
};

template <class T>
struct ParamTraits<PerSide<T>> {
  static std::string TypeName();
  static absl::StatusOr<PerSide<T>> FromValue(const Value& value);
  static Value ToValue(const PerSide<T>& field);
};

}  // namespace headrace

#endif  // HEADRACE_KERNELS_PAD_PER_SIDE_H_
