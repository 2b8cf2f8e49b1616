#include "headrace/tests/reference/cast.h"

#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include "headrace/tests/support/tensors.h"

namespace headrace::reference {
namespace {

// Holds every value of every dtype exactly.
struct Number {
  long double real = 0, imaginary = 0;
  bool is_integer = false;
};

template <class T>
Number Read(T value) {
  if constexpr (IsComplex(kDTypeOf<T>)) {
    return {value.real(), value.imag()};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {static_cast<long double>(value), 0, std::is_integral_v<T>};
  } else {
    return {value.ToFloat()};
  }
}

template <class T>
T Write(const Number& number) {
  const long double x = number.real;
  if constexpr (std::is_same_v<T, bool>) {
    return x != 0 || number.imaginary != 0;
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (number.is_integer)
      return x < 0 ? static_cast<T>(static_cast<int64_t>(x))
                   : static_cast<T>(static_cast<uint64_t>(x));
    if (std::isnan(x)) return 0;
    return x <= Limits::min()   ? Limits::min()
           : x >= Limits::max() ? Limits::max()
                                : static_cast<T>(x);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(x);
  } else if constexpr (std::is_same_v<T, Float16>) {
    return Float16::From(static_cast<double>(x));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return BFloat16::From(static_cast<float>(x));
  } else {
    using Part = typename T::value_type;
    return {static_cast<Part>(x), static_cast<Part>(number.imaginary)};
  }
}

}  // namespace

Tensor Cast(const Tensor& input, DType dtype) {
  const std::string bytes = test::BytesOf(input);
  std::vector<Number> numbers;
  VisitDType(input.dtype(), [&]<class T>(T value) {
    for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
      std::memcpy(&value, &bytes[at], sizeof(T));
      numbers.push_back(Read(value));
    }
  });
  Tensor out = Tensor::Allocate(dtype, input.shape()).value();
  VisitDType(dtype, [&]<class T>(T) {
    T* element = out.mutable_values<T>().data();
    for (const Number& number : numbers) *element++ = Write<T>(number);
  });
  return out;
}

}  // namespace headrace::reference
