#include "headrace/kernels/pad/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/pad/reduce_rows.h"
#include "headrace/kernels/pad/views.h"

namespace headrace::internal {
namespace {

using Complex = std::complex<double>;

// The operations of numpy.linspace, on real and on complex numbers.
struct Rounded {
  double Round(double x) const { return RoundTo(precision, x); }
  Complex Round(Complex z) const { return {Round(z.real()), Round(z.imag())}; }
  double Divide(double x, double divisor) const { return Round(x / divisor); }
  Complex Divide(Complex z, double divisor) const {
    return DivideComplex(z, divisor, precision);
  }
  double Scale(double k, double x) const { return Round(k * x); }
  Complex Scale(double k, Complex z) const {
    return Round(
        Complex(k * z.real() - 0 * z.imag(), k * z.imag() + 0 * z.real()));
  }

  DType precision;
};

// `lanes` holds the edge, as [outer, inner]. `ramp` is [outer, width, inner].
template <class T>
void FillRamp(absl::Span<T> lanes, int64_t inner, int64_t width, T end,
              const Rounded math, const Tensor& ramp) {
  const double steps = math.Round(static_cast<double>(width));
  end = math.Round(end);

  // If any lane's step is zero, NumPy scales every lane's whole rise instead.
  const bool by_rise = std::any_of(lanes.begin(), lanes.end(), [&](T edge) {
    return math.Divide(math.Round(edge - end), steps) == T{};
  });
  for (T& lane : lanes) {
    const T rise =
        lane == end ? T{} : math.Round(lane - end);  // Also for infinities.
    lane = by_rise ? rise : math.Divide(rise, steps);
  }

  std::array<T, 512> block;
  size_t held = 0;
  std::byte* out = ramp.mutable_data();
  const auto flush = [&](size_t count) {
    if constexpr (std::is_same_v<T, double>) {
      if (IsInteger(ramp.dtype())) FloorAll(block.data(), count);
    }
    CastElements(kDTypeOf<T>, reinterpret_cast<const std::byte*>(block.data()),
                 ramp.dtype(), out, count);
    out += count * ramp.element_size();
  };
  for (const T* row = lanes.begin(); row != lanes.end(); row += inner) {
    for (int64_t k = 0; k < width; ++k) {
      const double whole = math.Round(static_cast<double>(k));
      const double position =
          by_rise ? std::real(math.Divide(T{whole}, steps)) : whole;
      for (int64_t i = 0; i < inner; ++i) {
        block[held++] = math.Round(math.Scale(position, row[i]) + end);
        if (held == block.size()) flush(std::exchange(held, 0));
      }
    }
  }
  flush(held);
}

template <class T>
T Mirror(T edge, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return edge || value;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(2 * static_cast<uint64_t>(edge) -
                          static_cast<uint64_t>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    return 2 * edge - value;
  } else if constexpr (IsComplex(kDTypeOf<T>)) {
    return T(2 * edge.real() - 0 * edge.imag(),
             2 * edge.imag() + 0 * edge.real()) -
           value;
  } else {
    return T::From(T::From(2.0 * edge.ToFloat()).ToFloat() - value.ToFloat());
  }
}

template <class T>
void MirrorRow(const std::byte* edges, int64_t edge_step, std::byte* values,
               int64_t count) {
  for (int64_t i = 0; i < count; ++i, edges += edge_step, values += sizeof(T)) {
    std::conditional_t<std::is_same_v<T, bool>, uint8_t, T> edge, value;
    std::memcpy(&edge, edges, sizeof(T));
    std::memcpy(&value, values, sizeof(T));
    value = Mirror<T>(edge, value);
    std::memcpy(values, &value, sizeof(T));
  }
}

}  // namespace

absl::StatusOr<Tensor> Ramp(const Tensor& edge, int axis, int64_t width,
                            Complex end, DType precision) {
  const bool is_complex = IsComplex(edge.dtype());
  ABSL_ASSIGN_OR_RETURN(
      const Tensor lanes,
      Cast(edge, {is_complex ? DType::kComplex128 : DType::kFloat64}));
  Shape shape = edge.shape();
  shape[axis] = width;
  ABSL_ASSIGN_OR_RETURN(Tensor ramp, Tensor::Allocate(edge.dtype(), shape));
  const int64_t inner = ElementCount(Dims(shape).subspan(axis + 1));
  if (is_complex) {
    FillRamp(lanes.mutable_values<Complex>(), inner, width, end, {precision},
             ramp);
  } else {
    FillRamp(lanes.mutable_values<double>(), inner, width, end.real(),
             {precision}, ramp);
  }
  return ramp;
}

void MirrorValues(const Tensor& edge, const Tensor& values) {
  const auto mirror_row =
      VisitDType(values.dtype(), []<class T>(T) { return &MirrorRow<T>; });
  const int64_t edge_step = edge.strides().back(),
                count = values.shape().back();
  ForEachIndex(Dims(values.shape()).first(values.rank() - 1), edge.data(),
               edge.strides(), values.mutable_data(), values.strides(),
               [&](const std::byte* edges, std::byte* row) {
                 mirror_row(edges, edge_step, row, count);
               });
}

}  // namespace headrace::internal
