#include "headrace/kernels/resize/torch_floats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "headrace/kernels/resize/deep_rows.h"

namespace headrace::internal {

namespace {

float FilterAt(Interpolation interpolation, float x) {
  constexpr float kA = -0.5F;
  x = std::abs(x);
  if (interpolation == Interpolation::kBilinear) return std::max(1 - x, 0.0F);
  if (x < 1) return std::fma(std::fma(kA + 2, x, -(kA + 3)) * x, x, 1.0F);
  return x < 2 ? std::fma(std::fma(std::fma(kA, x, -5 * kA), x, 8 * kA), x,
                          -4 * kA)
               : 0;
}

float ScaleOf(const ResizeAxis& axis) {
  return static_cast<float>(axis.from) / static_cast<float>(axis.to);
}

// The two pixels that a result lies between, and the share of the second.
struct Between {
  int64_t first, second;
  float share;
};

Between NeighboursOf(const ResizeAxis& axis, int64_t i, bool is_fused) {
  const int64_t result = axis.window.first + i;
  if (axis.from == axis.to) return {result, result, 0};
  const float scale = ScaleOf(axis), centre = static_cast<float>(result) + 0.5F;
  const float position = std::max(
      is_fused ? std::fma(scale, centre, -0.5F) : scale * centre - 0.5F, 0.0F);
  const int64_t first = std::min(static_cast<int64_t>(position), axis.from - 1);
  return {first, std::min(first + 1, axis.from - 1),
          std::min(position - static_cast<float>(first), 1.0F)};
}

}  // namespace

void BlendFloatsDown(const ResizeAxis& axis, Interpolation interpolation,
                     const float* in, int64_t count, float* out) {
  if (axis.from == axis.to) {
    std::copy_n(in + axis.window.first * count, axis.window.count * count, out);
    return;
  }
  const float scale = ScaleOf(axis), stretch = std::max(scale, 1.0F),
              radius = interpolation == Interpolation::kBilinear ? stretch
                                                                 : 2 * stretch;
  const auto inverse = static_cast<float>(1.0 / stretch);
  const auto rounded = [](float edge) {
    return static_cast<int64_t>(std::trunc(edge + 0.5));
  };
  std::vector<float> weights;
  for (int64_t i = 0; i < axis.window.count; ++i, out += count) {
    const auto centre = static_cast<float>(
        scale * (static_cast<double>(axis.window.first + i) + 0.5));
    const int64_t first = std::max<int64_t>(rounded(centre - radius), 0),
                  end = std::min(rounded(centre + radius), axis.from);
    weights.clear();
    float sum = 0;
    for (int64_t at = first; at < end; ++at) {
      sum += weights.emplace_back(
          FilterAt(interpolation,
                   static_cast<float>((static_cast<float>(at) - centre + 0.5) *
                                      inverse)));
    }
    for (float& weight : weights) weight = sum == 0 ? weight : weight / sum;
    WeighFloatRows(in + first * count, weights.data(), end - first, count, out);
  }
}

void SampleFloats(const ResizePlan& plan, const StridedImage& source,
                  int64_t channel, float* out) {
  const int64_t width = plan.columns.window.count;
  const TorchVariant& variant = plan.filter.variant;
  const bool weighs_corners = !plan.axis_filter().is_large ||
                              (variant.has_one_thread && plan.channels == 3),
             is_fused = weighs_corners || variant.fuses_places;
  std::vector<Between> columns(width);
  std::vector<float> shares(width), upper(2 * width), lower(2 * width);
  for (int64_t x = 0; x < width; ++x)
    shares[x] = (columns[x] = NeighboursOf(plan.columns, x, is_fused)).share;
  // A row is gathered as each result's left neighbour, and then its right one.
  const auto gather = [&](int64_t y, std::vector<float>& to) {
    const std::byte* const row =
        source.data + channel * source.channel_stride + y * source.row_stride;
    const auto read = [&](int64_t x, float& value) {
      const std::byte* const at = row + x * source.column_stride;
      if (plan.levels == nullptr) {
        std::memcpy(&value, at, sizeof value);
      } else {
        value = plan.levels[256 * channel + static_cast<uint8_t>(*at)];
      }
    };
    for (int64_t x = 0; x < width; ++x) {
      read(columns[x].first, to[x]);
      read(columns[x].second, to[width + x]);
    }
  };
  Between held = {-1, -1, 0};
  for (int64_t y = 0; y < plan.rows.window.count; ++y, out += width) {
    const Between rows = NeighboursOf(plan.rows, y, is_fused);
    if (rows.first != held.first && rows.first == held.second) {
      std::swap(upper, lower);
      std::swap(held.first, held.second);
    }
    if (rows.first != held.first) gather(rows.first, upper);
    if (rows.second != held.second) gather(rows.second, lower);
    held = rows;
    BlendCorners(
        {upper.data(), lower.data(), shares.data(), rows.share, weighs_corners},
        width, out);
  }
}

}  // namespace headrace::internal
