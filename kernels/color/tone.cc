#include "headrace/kernels/color/tone.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "headrace/kernels/color/tone_rows.h"

namespace headrace {
namespace {

uint8_t ToByte(double value) {
  return static_cast<uint8_t>(std::clamp(value, 0.0, 255.0));
}

// No vector counts faster. Neighbours go to different tables, so that a run of
// one value does not wait on one counter.
std::array<int64_t, 256> Histogram(const uint8_t* in, int64_t count) {
  constexpr int64_t kMostAtOnce = int64_t{1} << 30;
  std::array<int64_t, 256> total = {};
  for (int64_t done = 0; done < count;) {
    std::array<std::array<uint32_t, 256>, 8> parts = {};
    const int64_t end = std::min(count, done + kMostAtOnce);
    for (; done + 8 <= end; done += 8) {
      uint64_t bytes;
      std::memcpy(&bytes, in + done, sizeof bytes);
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i) ++parts[i][bytes >> (8 * i) & 255];
    }
    for (; done < end; ++done) ++parts[0][in[done]];
    for (const auto& part : parts) {
      for (int value = 0; value < 256; ++value) total[value] += part[value];
    }
  }
  return total;
}

}  // namespace

void MapByThreshold(const ThresholdMap& map, const uint8_t* in, int64_t count,
                    uint8_t* out) {
  internal::GetToneLoops().by_threshold(map.threshold, map.add, map.inverts,
                                        map.keep, in, count, out);
}

void StretchContrast(const uint8_t* in, int64_t count, uint8_t* out) {
  const auto [least, most] = internal::GetToneLoops().range(in, count);
  if (most <= least || most - least == 255) {
    std::copy_n(in, count, out);
    return;
  }
  const double scale = 255.0 / (most - least), offset = -least * scale;
  ByteTable table;
  for (int value = 0; value < 256; ++value)
    table[value] = ToByte(value * scale + offset);
  MapBytes(table, in, count, out);
}

void EqualizeHistogram(const uint8_t* in, int64_t count, uint8_t* out) {
  const std::array<int64_t, 256> counts = Histogram(in, count);
  const auto last = std::find_if(counts.rbegin(), counts.rend(),
                                 [](int64_t n) { return n != 0; });
  const int64_t step = last == counts.rend() ? 0 : (count - *last) / 255;
  if (step == 0) {
    std::copy_n(in, count, out);
    return;
  }
  ByteTable table;
  int64_t below = step / 2;
  for (int value = 0; value < 256; below += counts[value++])
    table[value] = static_cast<uint8_t>(std::min<int64_t>(below / step, 255));
  MapBytes(table, in, count, out);
}

ByteTable GammaTable(double gamma, double gain) {
  ByteTable table;
  for (int value = 0; value < 256; ++value)
    table[value] = ToByte((256 - 1e-3) * gain * std::pow(value / 255.0, gamma));
  return table;
}

}  // namespace headrace
