// Selection works on keys: signed integers in the order of the values. So two
// widths serve every dtype, -0 sorts before 0 on every target, and NaN, whose
// key is the greatest, needs no care in a comparison.

#ifndef HEADRACE_KERNELS_PERCENTILE_KEYS_H_
#define HEADRACE_KERNELS_PERCENTILE_KEYS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "headrace/core/dtype.h"
#include "headrace/core/half.h"

namespace headrace::percentile {

template <class Key>
inline constexpr Key kLeastKey = std::numeric_limits<Key>::min();

// Among floats, only NaN has this key.
template <class Key>
inline constexpr Key kGreatestKey = std::numeric_limits<Key>::max();

// How the values of type T map to keys and back.
template <class T>
struct KeyCodec {
  static constexpr bool kIsFloat = IsFloat(kDTypeOf<T>);

  using Key = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;

  // The integer that is read from memory, and widened to a Key.
  using Bits = std::conditional_t<
      sizeof(T) >= 4, Key,
      std::conditional_t<
          kIsFloat, int16_t,
          std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>>>;

  // Moves an unsigned integer that fills a Key into the signed range.
  static constexpr Key kFlip =
      std::is_unsigned_v<T> && sizeof(T) >= 4 ? kLeastKey<Key> : 0;

  // For floats: every bit but the sign, and those of infinity.
  static constexpr Key kMagnitude = std::numeric_limits<Bits>::max();
  static constexpr Key kInfinity =
      static_cast<Key>(std::is_same_v<T, double>     ? 0x7ff0'0000'0000'0000
                       : std::is_same_v<T, float>    ? 0x7f80'0000
                       : std::is_same_v<T, BFloat16> ? 0x7f80
                                                     : 0x7c00);

  static Key Load(const std::byte* element) {
    Bits bits;
    std::memcpy(&bits, element, sizeof bits);
    if constexpr (kIsFloat) {
      const Key magnitude = bits & kMagnitude;
      const Key key = magnitude ^ -Key{bits < 0};
      return magnitude > kInfinity ? kGreatestKey<Key> : key;
    } else if constexpr (std::is_same_v<T, bool>) {
      return bits != 0;
    } else {
      return bits ^ kFlip;
    }
  }

  static T Value(Key key) {
    if constexpr (kIsFloat) {
      return std::bit_cast<T>(
          static_cast<Bits>(key ^ (-Key{key < 0} & kMagnitude)));
    } else {
      return static_cast<T>(key ^ kFlip);
    }
  }

  static double Real(Key key) {
    if constexpr (std::is_class_v<T>) {
      return Value(key).ToFloat();
    } else {
      return static_cast<double>(Value(key));
    }
  }
};

inline bool HasWideKeys(DType dtype) { return SizeOf(dtype) == 8; }

// Calls `visit(T{})` for the type of `dtype`, which must be real and have keys
// of type Key.
template <class Key, class Visitor>
void VisitKeyed(DType dtype, Visitor&& visit) {
  VisitDType(dtype, [&]<class T>(T value) {
    if constexpr (!IsComplex(kDTypeOf<T>) &&
                  (sizeof(T) == 8) == (sizeof(Key) == 8)) {
      visit(value);
    }
  });
}

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_KEYS_H_
