// Counter-based random numbers: a draw is a pure function of a key and a count.
// The distributions are headrace's own, on its own exp and log, because those
// of C++ libraries differ between versions and CPUs. Saved loader states rely
// on every value here, so none may change.

#ifndef HEADRACE_CORE_RANDOM_H_
#define HEADRACE_CORE_RANDOM_H_

#include <cstdint>
#include <initializer_list>

#include "absl/numeric/int128.h"

namespace headrace {

// SplitMix64's finaliser: a bijection in which each bit affects all others.
constexpr uint64_t MixBits(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// The SplitMix64 sequence of a key. Not for secrets.
class RandomStream {
 public:
  constexpr explicit RandomStream(uint64_t key) : counter_(key) {}

  // An unrelated stream for each list of words. Does not advance this one.
  constexpr RandomStream Fork(std::initializer_list<uint64_t> words) const {
    uint64_t key = counter_;
    for (const uint64_t word : words)
      key = MixBits(MixBits(key + kGamma) ^ word);
    return RandomStream(key);
  }

  constexpr uint64_t Bits() { return MixBits(counter_ += kGamma); }

  // Uniform in [0, bound), without bias. `bound` is positive.
  uint64_t Below(uint64_t bound) {
    absl::uint128 product = absl::uint128(Bits()) * bound;
    while (absl::Uint128Low64(product) < bound &&
           absl::Uint128Low64(product) < -bound % bound) {
      product = absl::uint128(Bits()) * bound;
    }
    return absl::Uint128High64(product);
  }

  // Uniform in [0, 1), or between `low` and `high`.
  double Uniform() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }
  double Uniform(double low, double high);

  bool Chance(double probability) { return Uniform() < probability; }

  // Uniform in the logarithm. The bounds are positive.
  double LogUniform(double low, double high);

  // Mean 0 and deviation 1.
  double Normal();

  // `a` and `b` are positive.
  double Beta(double a, double b);

 private:
  static constexpr uint64_t kGamma = 0x9e3779b97f4a7c15;

  double LogGamma(double shape);

  uint64_t counter_;
};

// exp and log, accurate to a few units in the last place, with the same bits on
// every CPU. PortableLog takes a positive, finite number.
double PortableExp(double x);
double PortableLog(double x);

namespace internal {

// ln 2 in two parts, so that a multiple of the first is exact.
inline constexpr double kLn2High = 0x1.62e42feep-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

}  // namespace internal

}  // namespace headrace

#endif  // HEADRACE_CORE_RANDOM_H_
