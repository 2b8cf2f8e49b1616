#include "headrace/kernels/cast/spaced.h"

#include <complex>
#include <cstdlib>
#include <cstring>
#include <type_traits>

namespace headrace::internal {
namespace {

// An element is kParts numbers: two for a complex dtype.
template <class From, class To, int kParts = 1>
void Loop(const std::byte* in, int64_t step, std::byte* out, int64_t count) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    From from[kParts];
    To to[kParts];
    std::memcpy(from, in + i * step, sizeof from);
    for (int part = 0; part < kParts; ++part)
      to[part] = static_cast<To>(from[part]);
    std::memcpy(out + i * sizeof to, to, sizeof to);
  }
}

template <class From, class To>
constexpr SpacedLoop LoopOf() {
  constexpr bool kWhole = IsInteger(kDTypeOf<From>);
  if constexpr (kWhole && IsInteger(kDTypeOf<To>)) {
    return Loop<From, std::make_unsigned_t<To>>;
  } else if constexpr ((kWhole || std::is_floating_point_v<From>) &&
                       std::is_floating_point_v<To>) {
    return Loop<From, To>;
  } else if constexpr (IsComplex(kDTypeOf<From>) && IsComplex(kDTypeOf<To>)) {
    return Loop<typename From::value_type, typename To::value_type, 2>;
  } else {
    return nullptr;
  }
}

}  // namespace

SpacedLoop FindSpacedLoop(DType from, int64_t step, DType to) {
  // Below this step, gathering first is faster: one shuffle collects several
  // elements, and a step of 0 is just a fill.
  constexpr int64_t kShortestStep = 5;
  if (std::abs(step) < kShortestStep && SizeOf(from) < 16) return nullptr;
  return VisitDType(from, [to]<class From>(From) {
    return VisitDType(to, []<class To>(To) { return LoopOf<From, To>(); });
  });
}

}  // namespace headrace::internal
