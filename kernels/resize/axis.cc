// The floating-point operations here are in Pillow's order, which decides the
// last bit. PyTorch's are the same, until the weights are rounded.

#include "headrace/kernels/resize/axis.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace headrace::internal {
namespace {

double Sinc(double x) {
  x *= std::numbers::pi;
  return x == 0 ? 1 : std::sin(x) / x;
}

double FilterAt(Interpolation interpolation, double x) {
  const double distance = std::abs(x);
  switch (interpolation) {
    case Interpolation::kNearest:
    case Interpolation::kNearestExact:
    case Interpolation::kBox:
      return x > -0.5 && x <= 0.5 ? 1 : 0;
    case Interpolation::kBilinear:
      return std::max(1 - distance, 0.0);
    case Interpolation::kHamming:
      if (distance == 0 || distance >= 1) return distance == 0 ? 1 : 0;
      return Sinc(distance) *
             (0.54f + 0.46f * std::cos(distance * std::numbers::pi));
    case Interpolation::kBicubic:
      if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1;
      return distance < 2
                 ? (((distance - 5) * distance + 8) * distance - 4) * -0.5
                 : 0;
    case Interpolation::kLanczos:
      return x >= -3 && x < 3 ? Sinc(x) * Sinc(x / 3) : 0;
  }
  return 0;
}

// A filter, stretched over the source.
class Filter {
 public:
  Filter(const ResizeAxis& axis, Interpolation interpolation,
         bool antialiases = true)
      : interpolation_(interpolation),
        antialiases_(antialiases),
        size_(axis.from),
        scale_(static_cast<double>(axis.from) / static_cast<double>(axis.to)),
        inverse_stretch_(1 / std::max(scale_, 1.0)),
        radius_(Radius(interpolation) *
                (antialiases ? std::max(scale_, 1.0) : 1)) {}

  // NOLINTBEGIN(bugprone-incorrect-roundings): this is how Pillow rounds.
  Interval Reach(int64_t result) const {
    if (!antialiases_) {
      const auto below = static_cast<int64_t>(Below(result)),
                 radius = static_cast<int64_t>(radius_);
      const int64_t first = std::max<int64_t>(below - radius + 1, 0);
      return {first, std::min(below + radius + 1, size_) - first};
    }
    const int64_t first = std::max<int64_t>(
        static_cast<int64_t>(Centre(result) - radius_ + 0.5), 0);
    return {
        first,
        std::min(static_cast<int64_t>(Centre(result) + radius_ + 0.5), size_) -
            first};
  }
  // NOLINTEND(bugprone-incorrect-roundings)

  int64_t longest_reach() const {
    return std::min(static_cast<int64_t>(2 * radius_) + 2, size_);
  }

  // Writes the share of each pixel that `result` reaches.
  Interval Weigh(int64_t result, double* shares) const {
    const Interval reach = Reach(result);
    if (!antialiases_) return WeighNeighbours(result, reach, shares);
    double sum = 0;
    for (int64_t t = 0; t < reach.count; ++t)
      sum += shares[t] = Weight(result, reach.first + t);
    for (int64_t t = 0; t < reach.count && sum != 0; ++t) shares[t] /= sum;
    return reach;
  }

 private:
  // Without antialiasing: where a result lies among the pixels' centres, and
  // the last pixel that is not after it.
  double Position(int64_t result) const {
    const double position =
        std::fma(static_cast<double>(result) + 0.5, scale_, -0.5);
    return radius_ == 1 ? std::max(position, 0.0) : position;
  }
  double Below(int64_t result) const {
    return std::min(std::floor(Position(result)),
                    static_cast<double>(size_ - 1));
  }

  // The filter is not stretched, its cubic is a sharper one, and what lies
  // outside the image counts for its edge.
  Interval WeighNeighbours(int64_t result, Interval reach,
                           double* shares) const {
    constexpr double kA = -0.75;
    const double below = Below(result),
                 fraction = std::clamp(Position(result) - below, 0.0, 1.0);
    const auto radius = static_cast<int64_t>(radius_);
    std::fill_n(shares, reach.count, 0);
    for (int64_t step = 1 - radius; step <= radius; ++step) {
      const double x = std::abs(static_cast<double>(step) - fraction);
      const int64_t source =
          std::clamp<int64_t>(static_cast<int64_t>(below) + step, 0, size_ - 1);
      shares[source - reach.first] +=
          radius == 1 ? std::max(1 - x, 0.0)
          : x < 1     ? ((kA + 2) * x - (kA + 3)) * x * x + 1
          : x < 2     ? ((kA * x - 5 * kA) * x + 8 * kA) * x - 4 * kA
                      : 0;
    }
    return reach;
  }

  double Weight(int64_t result, int64_t source) const {
    return FilterAt(interpolation_,
                    (static_cast<double>(source) - Centre(result) + 0.5) *
                        inverse_stretch_);
  }

  static double Radius(Interpolation interpolation) {
    if (interpolation == Interpolation::kLanczos) return 3;
    if (interpolation == Interpolation::kBicubic) return 2;
    return interpolation == Interpolation::kBox ? 0.5 : 1;
  }

  double Centre(int64_t result) const {
    return (static_cast<double>(result) + 0.5) * scale_;
  }

  Interpolation interpolation_;
  bool antialiases_;
  int64_t size_;
  double scale_, inverse_stretch_, radius_;
};

// Whether each result is a copy of one source pixel.
bool Picks(const ResizeAxis& axis, const AxisFilter& how) {
  return how.is_nearest() || axis.from == axis.to;
}

// Calls `visit(i, source)` for each result of the window. Pillow's position is
// a running sum, rounding errors included, and PyTorch's a product in float32.
template <class Visit>
void ForEachPick(const ResizeAxis& axis, const AxisFilter& how,
                 const Visit& visit) {
  const auto pick = [&](int64_t i, double position) {
    visit(i, std::min(static_cast<int64_t>(position), axis.from - 1));
  };
  if (how.is_torch() && axis.from != axis.to) {
    const float step =
        static_cast<float>(axis.from) / static_cast<float>(axis.to);
    const double centre =
        how.interpolation == Interpolation::kNearestExact ? 0.5 : 0;
    for (int64_t i = 0; i < axis.window.count; ++i) {
      double position =
          (static_cast<double>(axis.window.first + i) + centre) * step;
      if (how.is_large)
        position = static_cast<float>(position - centre) + centre;
      pick(i, static_cast<float>(position));
    }
    return;
  }
  const double step =
      static_cast<double>(axis.from) / static_cast<double>(axis.to);
  double position = step * 0.5;
  for (int64_t i = -axis.window.first; i < axis.window.count;
       ++i, position += step) {
    if (i >= 0)
      pick(i, how.picks_by_product
                  ? step * (static_cast<double>(axis.window.first + i) + 0.5)
                  : position);
  }
}

// The fractional bits with which `largest` still fits an int16.
int BitsFor(double largest) {
  int bits = 0;
  while (bits < kWeightBits && largest * (2 << bits) + 0.5 < 1 << 15) ++bits;
  return bits;
}

}  // namespace

Interval SourceOf(const ResizeAxis& axis, const AxisFilter& how) {
  if (how.blends_in_float32) return {0, axis.from};
  if (Picks(axis, how)) {
    Interval source;
    ForEachPick(axis, how, [&source](int64_t i, int64_t pick) {
      if (i == 0) source.first = pick;
      source.count = pick - source.first + 1;
    });
    return source;
  }
  const Filter filter(axis, how.interpolation, how.antialiases);
  const int64_t first = filter.Reach(axis.window.first).first;
  const Interval last = filter.Reach(axis.window.first + axis.window.count - 1);
  return {first, last.first + last.count - first};
}

int64_t LongestSpan(const ResizeAxis& axis, const AxisFilter& how) {
  if (Picks(axis, how)) return 1;
  const Filter filter(axis, how.interpolation, how.antialiases);
  return (filter.longest_reach() + 1) / 2 * 2;
}

int64_t TapsBytes(const ResizeAxis& axis, const AxisFilter& how) {
  const int64_t pairs = LongestSpan(axis, how) / 2;
  return (axis.window.count + 1) * 2 * pairs * int64_t{sizeof(double)} +
         axis.window.count *
             (int64_t{sizeof(int32_t)} + pairs * int64_t{sizeof(WeightPair)});
}

Interval ExactTaps(const ResizeAxis& axis, Interpolation interpolation,
                   int64_t i, double* shares) {
  return Filter(axis, interpolation).Weigh(axis.window.first + i, shares);
}

Taps ComputeTaps(const ResizeAxis& axis, const AxisFilter& how,
                 std::byte* memory) {
  const Interval source = SourceOf(axis, how);
  const int64_t results = axis.window.count;
  if (Picks(axis, how)) {
    auto* first = reinterpret_cast<int32_t*>(memory);
    ForEachPick(axis, how, [&](int64_t i, int64_t pick) {
      first[i] = static_cast<int32_t>(pick - source.first);
    });
    return {.first = first};
  }

  const Filter filter(axis, how.interpolation, how.antialiases);
  int64_t taps = 1;
  for (int64_t i = 0; i < results; ++i)
    taps = std::max(taps, filter.Reach(axis.window.first + i).count);
  const int64_t pairs = (taps + 1) / 2;
  auto* const shares = reinterpret_cast<double*>(memory);
  double* const spare = shares + results * taps;
  auto* first = reinterpret_cast<int32_t*>(spare + filter.longest_reach());
  auto* weights = reinterpret_cast<WeightPair*>(first + results);
  std::fill_n(weights, results * pairs, WeightPair{});

  // PyTorch's precision depends on the largest weight of the whole axis.
  double largest = 0;
  for (int64_t i = how.is_torch() ? -axis.window.first : 0;
       i < (how.is_torch() ? axis.to - axis.window.first : results); ++i) {
    double* const own = i >= 0 && i < results ? shares + i * taps : spare;
    const int64_t count = filter.Weigh(axis.window.first + i, own).count;
    if (how.is_torch())
      largest = std::max(largest, *std::max_element(own, own + count));
  }
  const int short_bits = how.is_torch() ? BitsFor(largest) : 0;
  const double unit = 1 << (how.is_torch() ? short_bits : kWeightBits);

  for (int64_t i = 0; i < results; ++i) {
    const Interval reach = filter.Reach(axis.window.first + i);
    // Near the end of the source, start early with zero weights, so that the
    // taps stay inside it.
    const int64_t start = reach.first - source.first;
    first[i] = static_cast<int32_t>(std::min(start, source.count - taps));
    for (int64_t t = 0, slot = start - first[i]; t < reach.count; ++t, ++slot) {
      const double share = shares[i * taps + t];
      weights[i * pairs + slot / 2].Set(
          slot % 2,
          static_cast<int32_t>(std::copysign(0.5, share) + share * unit),
          how.is_torch() ? 0 : WeightPair::kLowBits);
    }
  }
  return {first, pairs, weights, short_bits};
}

}  // namespace headrace::internal
