#ifndef HEADRACE_DATASETS_CODECS_BANDS_H_
#define HEADRACE_DATASETS_CODECS_BANDS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "headrace/core/threads.h"

namespace headrace::internal {

// Where a decoder puts rows of packed RGB. Each time that it has written
// `height` of them, and after the last, it calls `take(how many)` and starts
// again at `rows`.
struct BandSink {
  // A narrow image's rows may be overrun by so many bytes.
  static constexpr int64_t kSpareBytes = 256;

  uint8_t* rows;
  int64_t height;
  absl::FunctionRef<void(int64_t)> take;
};

// The rows of a region of an image, which are decoded as they are asked for. So
// they can be used while they are in the cache, and need never all exist.
class Bands {
 public:
  // How the rows, which come as they are stored, become the region: they are
  // reversed first, and then transposed.
  struct Turn {
    bool transposed = false, rows_reversed = false, columns_reversed = false;
  };

  virtual ~Bands() = default;

  // Whether several threads can read at once.
  virtual bool can_share() const { return false; }

  // Comes before they do. None of them starts after the row `last_start`.
  virtual void Prepare(const ThreadShare& /*share*/, int64_t /*last_start*/) {}

  virtual int64_t WorkBytes() const = 0;

  // `work` is 64-byte aligned. Returns false if the data is unusual, and what
  // the sink has taken is then worthless: DeferredImage::Decode() must decide.
  virtual bool Read(int64_t first, int64_t count, std::byte* work,
                    const BandSink& sink) = 0;

  Turn turn;
};

// How many threads an image of this size is worth. Each has to be woken, and
// repeats a few rows of its neighbour's.
inline int64_t PartsFor(int64_t height, int64_t width) {
  constexpr int64_t kLeastSide = 128, kLeastPixels = 1 << 18;
  return width < kLeastSide
             ? 1
             : std::min(height / kLeastSide, height * width / kLeastPixels);
}

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_BANDS_H_
