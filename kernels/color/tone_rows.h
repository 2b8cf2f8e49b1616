#ifndef HEADRACE_KERNELS_COLOR_TONE_ROWS_H_
#define HEADRACE_KERNELS_COLOR_TONE_ROWS_H_

#include <array>
#include <cstdint>

namespace headrace::internal {

struct ToneLoops {
  // As ThresholdMap says.
  void (*by_threshold)(int threshold, uint8_t add, bool inverts, uint8_t keep,
                       const uint8_t* in, int64_t count, uint8_t* out);

  // The least and the greatest value, or 255 and 0 if there is none.
  std::array<int, 2> (*range)(const uint8_t* in, int64_t count);
};

ToneLoops GetToneLoops();

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_COLOR_TONE_ROWS_H_
