// The two 16-bit float types, as storage with scalar conversions.

#ifndef HEADRACE_CORE_HALF_H_
#define HEADRACE_CORE_HALF_H_

#include <cstdint>

namespace headrace {

// IEEE 754 binary16.
struct Float16 {
  uint16_t bits;

  // Rounds once, to nearest even. Overflow gives an infinity; NaN stays NaN.
  static Float16 From(double value);
  float ToFloat() const;
};

// The upper half of a float32.
struct BFloat16 {
  uint16_t bits;

  // As Float16::From.
  static BFloat16 From(double value);
  float ToFloat() const;
};

}  // namespace headrace

#endif  // HEADRACE_CORE_HALF_H_
