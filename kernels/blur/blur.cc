#include "headrace/kernels/blur/blur.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "headrace/core/random.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/blur/blur_rows.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

std::vector<float> WeightsOf(GaussianBlur::Axis axis) {
  // What is left out moves a byte by under a thousandth of a level.
  constexpr double kNegligible = 0x1p-22;
  std::vector<double> exact = {1};
  double sum = 1;
  for (int64_t i = 1; i <= axis.taps / 2; ++i) {
    const double away = static_cast<double>(i) / axis.sigma;
    const double weight = PortableExp(-0.5 * away * away);
    if (weight < kNegligible) break;
    sum += 2 * exact.emplace_back(weight);
  }
  std::vector<float> weights;
  for (const double weight : exact)
    weights.push_back(static_cast<float>(weight / sum));
  return weights;
}

// At any distance.
int64_t Reflected(int64_t at, int64_t size) {
  if (at >= 0 && at < size) return at;
  const int64_t period = std::max<int64_t>(2 * size - 2, 1);
  at = std::abs(at) % period;
  return at < size ? at : period - at;
}

// The box whose three passes have this deviation, in Pillow's float32
// arithmetic.
internal::BoxFilter BoxFor(double deviation) {
  const auto radius = static_cast<float>(deviation);
  const float variance = radius * radius / 3;
  const auto length = static_cast<float>(std::sqrt(12.0 * variance + 1));
  const auto whole = static_cast<float>(std::floor((length - 1.0) / 2));
  const float reach = whole + (2 * whole + 1) *
                                  (whole * (whole + 1) - 3 * variance) /
                                  (6 * (variance - (whole + 1) * (whole + 1)));
  internal::BoxFilter box = {static_cast<int64_t>(reach)};
  box.weight = static_cast<uint32_t>(0x1p24f / (reach * 2 + 1));
  box.end_weight =
      ((1 << 24) - static_cast<uint32_t>(2 * box.radius + 1) * box.weight) / 2;
  return box;
}

void TransposePlane(const uint8_t* in, PlaneSize size, uint8_t* out) {
  CopyToRowMajor(Tensor::Wrap(in, DType::kUInt8, {size.width, size.height},
                              {1, size.width})
                     .value(),
                 reinterpret_cast<std::byte*>(out));
}

}  // namespace

void Smooth(const uint8_t* in, PlaneSize size, uint8_t* out) {
  const auto [height, width] = size;
  if (height < 3 || width < 3) {
    std::copy_n(in, height * width, out);
    return;
  }
  // As one long row, whose wrong pixels at the sides are then put back.
  internal::GetBlurLoops().smooth(in + width + 1, width,
                                  (height - 2) * width - 2, out + width + 1);
  for (const int64_t first : {int64_t{0}, (height - 1) * width})
    std::copy_n(in + first, width, out + first);
  for (int64_t at = width; at < height * width; at += width)
    std::copy_n(in + at - 1, 2, out + at - 1);
}

GaussianBlur::GaussianBlur(Axis across, Axis down)
    : across_(WeightsOf(across)), down_(WeightsOf(down)) {}

int64_t GaussianBlur::ScratchBytes(PlaneSize size) const {
  const int64_t rows = std::min(size.height, 2 * std::ssize(down_) - 1);
  return (rows * internal::PaddedRow(size.width) +
          internal::PaddedRow(size.width + 2 * std::ssize(across_)) +
          internal::PaddedRow(1)) *
         int64_t{sizeof(float)};
}

template <class T>
void GaussianBlur::Run(const T* in, PlaneSize size, std::byte* scratch,
                       T* out) const {
  const auto [height, width] = size;
  const internal::BlurLoops loops = internal::GetBlurLoops();
  const int64_t reach_across = std::ssize(across_) - 1,
                reach_down = std::ssize(down_) - 1;
  // A ring of the rows that have been blurred across, and then one with its
  // border.
  const int64_t ring_rows = std::min(height, 2 * reach_down + 1),
                stride = internal::PaddedRow(width);
  auto* const ring = reinterpret_cast<float*>(scratch);
  float* const row = ring + ring_rows * stride + reach_across;
  std::fill_n(row + width, reach_across + internal::PaddedRow(1), 0.0f);

  absl::InlinedVector<const float*, 64> neighbours(2 * reach_across + 1),
      rows(2 * reach_down + 1);
  for (int64_t i = 0; i < std::ssize(neighbours); ++i)
    neighbours[i] = row + i - reach_across;
  for (int64_t y = 0, ready = 0; y < height && width > 0; ++y) {
    for (; ready < std::min(y + reach_down + 1, height); ++ready) {
      CastElements(kDTypeOf<T>,
                   reinterpret_cast<const std::byte*>(in + ready * width),
                   DType::kFloat32, reinterpret_cast<std::byte*>(row), width);
      for (int64_t i = 1; i <= reach_across; ++i) {
        row[-i] = row[Reflected(-i, width)];
        row[width - 1 + i] = row[Reflected(width - 1 + i, width)];
      }
      loops.weigh_to_floats(&neighbours[reach_across], across_.data(),
                            reach_across, stride,
                            ring + ready % ring_rows * stride);
    }
    for (int64_t i = 0; i < std::ssize(rows); ++i) {
      const auto at =
          static_cast<uint32_t>(Reflected(y + i - reach_down, height));
      rows[i] = ring + at % static_cast<uint32_t>(ring_rows) * stride;
    }
    if constexpr (std::is_same_v<T, float>) {
      loops.weigh_to_floats(&rows[reach_down], down_.data(), reach_down, width,
                            out + y * width);
    } else {
      loops.weigh_to_bytes(&rows[reach_down], down_.data(), reach_down, width,
                           out + y * width);
    }
  }
}

template void GaussianBlur::Run(const uint8_t*, PlaneSize, std::byte*,
                                uint8_t*) const;
template void GaussianBlur::Run(const float*, PlaneSize, std::byte*,
                                float*) const;

// The filter runs down columns, so the passes across work on the transposed
// plane.
void BlurByBoxes(const uint8_t* in, PlaneSize size, double radius_across,
                 double radius_down, uint8_t* scratch, uint8_t* out) {
  if (size.height == 0 || size.width == 0) return;
  const internal::BlurLoops loops = internal::GetBlurLoops();
  for (const double radius : {radius_across, radius_down}) {
    TransposePlane(in, size, scratch);
    std::swap(size.height, size.width);
    const internal::BoxFilter box = BoxFor(radius);
    loops.box_columns(scratch, size.height, size.width, box, out);
    loops.box_columns(out, size.height, size.width, box, scratch);
    loops.box_columns(scratch, size.height, size.width, box, out);
    in = out;
  }
}

}  // namespace headrace
