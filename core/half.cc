#include "headrace/core/half.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace headrace {
namespace {

// Rounds to a 16-bit format with this many stored fraction bits.
template <int kFractionBits>
uint16_t Narrow(double value) {
  constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  constexpr uint64_t kInfinity = (2 * kBias + 1) << kFractionBits;
  const auto bits = std::bit_cast<uint64_t>(value);
  const uint64_t sign = bits >> 48 & 0x8000;
  if (std::isnan(value)) return sign | kInfinity | 1 << (kFractionBits - 1);

  const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + kBias;
  const uint64_t significand = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1}
                                                                        << 52;
  const int dropped = 52 - kFractionBits + std::max(0, 1 - exponent);
  if (dropped > 54) return sign;
  const uint64_t odd = significand >> dropped & 1;
  const uint64_t rounded =
      (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
  // The implicit bit, and a carry from rounding, add to the exponent.
  const uint64_t field = std::max(0, exponent - 1);
  return sign | std::min((field << kFractionBits) + rounded, kInfinity);
}

}  // namespace

Float16 Float16::From(double value) { return {Narrow<10>(value)}; }

float Float16::ToFloat() const {
  const uint32_t sign = (bits & 0x8000u) << 16;
  const uint32_t rest = bits & 0x7fffu;
  uint32_t wide = (rest << 13) + ((127 - 15) << 23);
  if (rest >= 0x7c00) wide |= 0x7f800000;
  if (rest < 0x400)
    wide = std::bit_cast<uint32_t>(static_cast<float>(rest) * 0x1p-24f);
  return std::bit_cast<float>(sign | wide);
}

BFloat16 BFloat16::From(double value) { return {Narrow<7>(value)}; }

float BFloat16::ToFloat() const {
  return std::bit_cast<float>(uint32_t{bits} << 16);
}

}  // namespace headrace
