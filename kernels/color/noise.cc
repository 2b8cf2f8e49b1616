#include "headrace/kernels/color/noise.h"

#include <algorithm>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/color/noise.cc"
#include "hwy/foreach_target.h"
// foreach_target.h comes first.
#include "headrace/kernels/simd/dispatch.h"
#include "headrace/kernels/simd/loops-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace headrace::HWY_NAMESPACE {
namespace {

// PortableLog, of normal numbers.
template <class D>
HWY_INLINE hn::Vec<D> Logarithm(D d, hn::Vec<D> x) {
  const hn::RebindToSigned<D> di;
  const auto one = hn::Set(d, 1);
  const auto whole = hn::Or(
      hn::And(x, hn::BitCast(d, hn::Set(di, (int64_t{1} << 52) - 1))), one);
  const auto is_high = hn::Ge(whole, hn::Set(d, std::numbers::sqrt2));
  const auto fraction =
      hn::IfThenElse(is_high, hn::Mul(whole, hn::Set(d, 0.5)), whole);
  // The exponent becomes the low bits of a number whose last place is 1.
  const auto biased =
      hn::Or(hn::BitCast(d, hn::ShiftRight<52>(hn::BitCast(di, x))),
             hn::Set(d, 0x1p52));
  const auto doublings = hn::Add(hn::Sub(biased, hn::Set(d, 0x1p52 + 1023)),
                                 hn::IfThenElseZero(is_high, one));
  const auto ratio = hn::Div(hn::Sub(fraction, one), hn::Add(fraction, one));
  auto series = hn::Zero(d);
  HWY_UNROLL(12)
  for (int power = 23; power > 0; power -= 2)
    series = hn::Add(hn::Mul(series, hn::Mul(ratio, ratio)),
                     hn::Set(d, 1.0 / power));
  return hn::Add(hn::Mul(doublings, hn::Set(d, internal::kLn2High)),
                 hn::Add(hn::Mul(hn::Add(ratio, ratio), series),
                         hn::Mul(doublings, hn::Set(d, internal::kLn2Low))));
}

}  // namespace

HWY_FLATTEN void Normals(RandomStream& given, int64_t count, double* out) {
  const hn::ScalableTag<double> d;
  constexpr int64_t kChunk = 128;
  double squares[kChunk];
  RandomStream random = given;
  for (int64_t size = 0; count > 0; count -= size, out += size) {
    size = std::min(count, kChunk);
    // A point outside the circle is overwritten, with no branch to mispredict.
    for (int64_t i = 0; i < size;) {
      const double x = -1 + 2 * random.Uniform(), y = -1 + 2 * random.Uniform();
      const double square = x * x + y * y;
      out[i] = x;
      squares[i] = square;
      i += static_cast<int>(square > 0) & static_cast<int>(square < 1);
    }
    ForEachVector(
        d, size, [&](int64_t i, const auto& load, const auto& store) HWY_ATTR {
          const auto square = load(squares + i);
          store(hn::Mul(load(out + i),
                        hn::Sqrt(hn::Div(
                            hn::Mul(hn::Set(d, -2), Logarithm(d, square)),
                            square))),
                out + i);
        });
  }
  given = random;
}

}  // namespace headrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace headrace {

HWY_EXPORT(Normals);

void DrawNormals(RandomStream& random, int64_t count, double* out) {
  HEADRACE_DISPATCH(Normals)(random, count, out);
}

}  // namespace headrace
#endif
