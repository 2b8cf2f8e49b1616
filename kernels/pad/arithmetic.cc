#include "headrace/kernels/pad/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/pad/math_rows.h"
#include "headrace/kernels/pad/views.h"
#include "headrace/kernels/transpose/copy.h"
#include "headrace/kernels/transpose/strided.h"

namespace headrace::internal {
namespace {

using Complex = std::complex<double>;

// The operations of numpy.linspace, on real and on complex numbers.
template <DType kPrecision>
struct Rounded {
  double Round(double x) const { return RoundTo(kPrecision, x); }
  Complex Round(Complex z) const { return {Round(z.real()), Round(z.imag())}; }
  double Divide(double x, double divisor) const { return Round(x / divisor); }
  Complex Divide(Complex z, double divisor) const {
    return DivideComplex(z, divisor, kPrecision);
  }
  double Scale(double k, double x) const { return Round(k * x); }
  Complex Scale(double k, Complex z) const {
    return Round(
        Complex(k * z.real() - 0 * z.imag(), k * z.imag() + 0 * z.real()));
  }
};

// `lanes` holds the edge, as [outer, inner]. `ramp` is [outer, width, inner].
template <class T, DType kPrecision>
void FillRamp(absl::Span<T> lanes, int64_t inner, absl::Span<double> positions,
              T end, const Tensor& ramp) {
  const Rounded<kPrecision> math;
  const int64_t width = std::ssize(positions);
  const double steps = math.Round(static_cast<double>(width));
  end = math.Round(end);

  // A lane is one line along the axis. If any lane's step is zero, NumPy
  // computes k / width * (edge - end) for every lane, instead of k * step.
  const bool by_rise = std::any_of(lanes.begin(), lanes.end(), [&](T edge) {
    return math.Divide(math.Round(edge - end), steps) == T{};
  });
  for (T& lane : lanes) {
    const T rise =
        lane == end ? T{} : math.Round(lane - end);  // Avoids inf - inf.
    lane = by_rise ? rise : math.Divide(rise, steps);
  }

  for (int64_t k = 0; k < width; ++k) {
    const double whole = math.Round(static_cast<double>(k));
    positions[k] = by_rise ? std::real(math.Divide(T{whole}, steps)) : whole;
  }

  constexpr int64_t kBlock = 512;
  std::array<T, 2 * kBlock> block;
  int64_t held = 0;
  std::byte* out = ramp.mutable_data();
  const auto flush = [&] {
    if constexpr (std::is_same_v<T, double>) {
      if (IsInteger(ramp.dtype())) FloorAll(block.data(), held);
    }
    CastElements(kDTypeOf<T>, reinterpret_cast<const std::byte*>(block.data()),
                 ramp.dtype(), out, held);
    out += std::exchange(held, 0) * ramp.element_size();
  };
  const auto append = [&, end](int64_t count, auto scaled) {
    for (int64_t done = 0; done < count; done += kBlock) {
      const int64_t some = std::min(kBlock, count - done);
      T* __restrict next = &block[held];
#pragma GCC unroll 4
      for (int64_t i = 0; i < some; ++i)
        next[i] = math.Round(scaled(done + i) + end);
      if ((held += some) >= kBlock) flush();
    }
  };
  for (const T* row = lanes.begin(); row != lanes.end(); row += inner) {
    if (inner == 1) {
      append(width, [&, lane = *row](int64_t k) {
        return math.Scale(positions[k], lane);
      });
    } else {
      for (const double position : positions)
        append(inner, [&](int64_t i) { return math.Scale(position, row[i]); });
    }
  }
  flush();
}

template <class T>
auto RampFiller(DType precision) {
  if (precision == DType::kFloat64) return FillRamp<T, DType::kFloat64>;
  return precision == DType::kFloat32 ? FillRamp<T, DType::kFloat32>
                                      : FillRamp<T, DType::kFloat16>;
}

void MirrorBools(const std::byte* edges, int64_t edge_step, std::byte* values,
                 int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    values[i] = std::min(values[i] | edges[i * edge_step], std::byte{1});
}

template <DType kHalf>
void MirrorHalves(const std::byte* edges, int64_t edge_step, std::byte* values,
                  int64_t count) {
  constexpr int64_t kBlock = 512;
  float wide_edges[kBlock];
  std::byte wide[kBlock * sizeof(float)];
  auto* edge_bytes = reinterpret_cast<std::byte*>(wide_edges);
  for (int64_t done = 0; done < count; done += kBlock) {
    const int64_t some = std::min(kBlock, count - done),
                  edge_count = edge_step == 0 ? 1 : some;
    CastElements(kHalf, edges + done * edge_step, DType::kFloat32, edge_bytes,
                 edge_count);
    for (int64_t i = 0; kHalf == DType::kFloat16 && i < edge_count; ++i) {
      if (std::abs(wide_edges[i]) >= 32768)
        wide_edges[i] *= INFINITY;  // 2 * edge overflows float16.
    }
    CastElements(kHalf, values + 2 * done, DType::kFloat32, wide, some);
    FindMirrorLoop(DType::kFloat32)(edge_bytes, 2 * edge_step, wide, some);
    CastElements(DType::kFloat32, wide, kHalf, values + 2 * done, some);
  }
}

MirrorLoop MirrorLoopOf(DType dtype) {
  switch (dtype) {
    case DType::kBool:
      return MirrorBools;
    case DType::kFloat16:
      return MirrorHalves<DType::kFloat16>;
    case DType::kBFloat16:
      return MirrorHalves<DType::kBFloat16>;
    default:
      return FindMirrorLoop(dtype);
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
  ABSL_ASSIGN_OR_RETURN(const Tensor scratch,
                        Tensor::Allocate(DType::kFloat64, {width}));
  const absl::Span<double> positions = scratch.mutable_values<double>();
  if (is_complex) {
    RampFiller<Complex>(precision)(lanes.mutable_values<Complex>(), inner,
                                   positions, end, ramp);
  } else {
    RampFiller<double>(precision)(lanes.mutable_values<double>(), inner,
                                  positions, end.real(), ramp);
  }
  return ramp;
}

absl::Status MirrorValues(const Tensor& edge, const Tensor& values) {
  const MirrorLoop mirror_row = MirrorLoopOf(values.dtype());
  const int64_t edge_step = edge.strides().back(),
                count = values.shape().back();
  // Many short rows would cost more in calls than in arithmetic, above all for
  // 16-bit floats, which are converted both ways.
  constexpr int64_t kManyRows = 16;
  const bool is_half = IsFloat(values.dtype()) && values.element_size() == 2;
  if (count < (is_half ? 64 : 4) && values.size() >= kManyRows * count) {
    ABSL_ASSIGN_OR_RETURN(const Tensor edges, Contiguous(edge));
    ABSL_ASSIGN_OR_RETURN(const Tensor all, Contiguous(values));
    mirror_row(edges.data(), edges.element_size(), all.mutable_data(),
               all.size());
    if (all.data() != values.data())
      CopyStrided(all, values.mutable_data(), values.strides());
    return absl::OkStatus();
  }
  ForEachIndex(Dims(values.shape()).first(values.rank() - 1), edge.data(),
               edge.strides(), values.mutable_data(), values.strides(),
               [&](const std::byte* edges, std::byte* row) {
                 mirror_row(edges, edge_step, row, count);
               });
  return absl::OkStatus();
}

}  // namespace headrace::internal
