// Pillow's changes of tone, bit for bit. Each works on `count` bytes, and `out`
// does not overlap `in`.

#ifndef HEADRACE_KERNELS_COLOR_TONE_H_
#define HEADRACE_KERNELS_COLOR_TONE_H_

#include <cstdint>

#include "headrace/kernels/color/byte_table.h"

namespace headrace {

// Adds `add` to each value below `threshold`, up to 255, or inverts each other
// one if `inverts`. Then clears the bits that `keep` lacks.
struct ThresholdMap {
  int threshold = 256;  // 0 to 256.
  uint8_t add = 0;
  bool inverts = false;
  uint8_t keep = 255;
};
void MapByThreshold(const ThresholdMap& map, const uint8_t* in, int64_t count,
                    uint8_t* out);

// These take one channel. The first stretches it from its least and greatest
// value to 0 and 255, and the second flattens its histogram.
void StretchContrast(const uint8_t* in, int64_t count, uint8_t* out);
void EqualizeHistogram(const uint8_t* in, int64_t count, uint8_t* out);

// torchvision's table for 255 * gain * (x / 255)^gamma.
ByteTable GammaTable(double gamma, double gain);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_COLOR_TONE_H_
