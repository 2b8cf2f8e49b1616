#include "headrace/kernels/color/mix.h"

#include <algorithm>
#include <array>

#include "headrace/kernels/cast/elements.h"
#include "headrace/kernels/color/color_rows.h"

namespace headrace {
namespace {

constexpr int64_t kChunk = 1024;
using Floats = std::array<float, kChunk>;

std::byte* BytesOf(Floats& floats) {
  return reinterpret_cast<std::byte*>(floats.data());
}

// The products of 16-bit floats and a weight, rounded to 16 bits.
void Weigh(DType dtype, const std::byte* in, double weight, int64_t count,
           Floats& out) {
  std::array<std::byte, kChunk * 2> rounded;
  CastElements(dtype, in, DType::kFloat32, BytesOf(out), count);
  for (int64_t i = 0; i < count; ++i) out[i] *= static_cast<float>(weight);
  CastElements(DType::kFloat32, BytesOf(out), dtype, rounded.data(), count);
  CastElements(dtype, rounded.data(), DType::kFloat32, BytesOf(out), count);
}

}  // namespace

void MixInto(DType dtype, std::byte* values, const std::byte* other,
             double share, int64_t count) {
  const internal::ColorLoops loops = internal::GetColorLoops();
  if (dtype == DType::kFloat64)
    return loops.mix_doubles(reinterpret_cast<double*>(values), share,
                             reinterpret_cast<const double*>(other), 1 - share,
                             count);
  if (dtype == DType::kFloat32) {
    return loops.mix_floats(reinterpret_cast<float*>(values),
                            static_cast<float>(share),
                            reinterpret_cast<const float*>(other),
                            static_cast<float>(1 - share), count);
  }
  Floats mine, theirs;
  for (int64_t first = 0; first < count; first += kChunk) {
    const int64_t part = std::min(kChunk, count - first);
    Weigh(dtype, values + 2 * first, share, part, mine);
    Weigh(dtype, other + 2 * first, 1 - share, part, theirs);
    loops.mix_floats(mine.data(), 1, theirs.data(), 1, part);
    CastElements(DType::kFloat32, BytesOf(mine), dtype, values + 2 * first,
                 part);
  }
}

}  // namespace headrace
