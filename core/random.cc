#include "headrace/core/random.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace headrace {
namespace {

using internal::kLn2High;
using internal::kLn2Low;

}  // namespace

double PortableExp(double x) {
  x = std::clamp(x, -800.0, 800.0);
  const double doublings = std::floor(x * std::numbers::log2e + 0.5);
  const double rest = (x - doublings * kLn2High) - doublings * kLn2Low;
  double series = 1;
  for (int term = 14; term > 0; --term) series = 1 + series * (rest / term);
  return std::ldexp(series, static_cast<int>(doublings));
}

double PortableLog(double x) {
  int doublings = 0;
  double fraction = std::frexp(x, &doublings);
  if (fraction < std::numbers::sqrt2 / 2) {
    fraction *= 2;
    --doublings;
  }
  // ln f = 2 atanh((f - 1) / (f + 1)).
  const double ratio = (fraction - 1) / (fraction + 1);
  double series = 0;
  for (int power = 23; power > 0; power -= 2)
    series = series * (ratio * ratio) + 1.0 / power;
  return doublings * kLn2High + (2 * ratio * series + doublings * kLn2Low);
}

double RandomStream::Uniform(double low, double high) {
  return low + (high - low) * Uniform();
}

double RandomStream::LogUniform(double low, double high) {
  return PortableExp(Uniform(PortableLog(low), PortableLog(high)));
}

// Marsaglia's polar method.
double RandomStream::Normal() {
  while (true) {
    const double x = Uniform(-1, 1);
    const double y = Uniform(-1, 1);
    const double square = x * x + y * y;
    if (square > 0 && square < 1)
      return x * std::sqrt(-2 * PortableLog(square) / square);
  }
}

// The logarithm of a gamma variate: the variate itself would underflow for a
// small shape. Marsaglia and Tsang's method.
double RandomStream::LogGamma(double shape) {
  if (shape < 1) {
    const double boost = PortableLog(1 - Uniform()) / std::max(shape, 1e-300);
    return boost + LogGamma(shape + 1);
  }
  const double d = shape - 1.0 / 3;
  while (true) {
    const double x = Normal();
    const double root = 1 + x / (3 * std::sqrt(d));
    if (root <= 0) continue;
    const double v = root * root * root;
    const double log_v = PortableLog(v);
    if (PortableLog(1 - Uniform()) < x * x / 2 + d * (1 - v + log_v))
      return PortableLog(d) + log_v;
  }
}

double RandomStream::Beta(double a, double b) {
  const double first = LogGamma(a);
  const double second = LogGamma(b);
  return 1 / (1 + PortableExp(second - first));
}

}  // namespace headrace
