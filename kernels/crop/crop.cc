#include "headrace/kernels/crop/crop.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "headrace/kernels/crop/crop_rows.h"

namespace headrace {
namespace {

using internal::BlockRun;
using internal::kBlockBytes;
using internal::kFillRow;

constexpr int64_t kOutside = -1;
constexpr int64_t kStripRows = 64;

// The element of an axis of `size` that stands at position `at`, or kOutside.
inline int64_t SourceIndex(int64_t at, int64_t size, Border border) {
  if (at >= 0 && at < size) return at;
  if (border == Border::kConstant) return kOutside;
  if (border == Border::kEdge || size == 1)
    return std::clamp<int64_t>(at, 0, size - 1);
  const int64_t repeat = border == Border::kSymmetric ? 1 : 0;
  const int64_t period = 2 * (size - 1 + repeat);
  if (at < 0) at = -at - repeat;
  if (at >= period) at %= period;
  return at < size ? at : period - repeat - at;
}

// Up to kStripRows rows of the window, and where each is in the image.
struct Strip {
  int64_t rows;
  int64_t offsets[kStripRows];
  std::byte* out;
};

class Cropper {
 public:
  Cropper(const StridedImage& image, const Window& window)
      : image_(image),
        window_(window),
        size_(image.element_size),
        per_block_(kBlockBytes / image.element_size),
        out_row_(window.width * size_),
        out_plane_(window.height * out_row_) {
    // Neighbours in the output are neighbours in the image under every border,
    // so one block reads from no wider a span than this.
    const int64_t span =
        (per_block_ - 1) * std::abs(image.column_stride) + size_;
    loads_ = (span + kBlockBytes - 1) / kBlockBytes;
    const int64_t reach = (image.width - 1) * image.column_stride;
    row_start_ = std::min<int64_t>(reach, 0);
    last_load_ = std::max<int64_t>(reach, 0) + size_ - loads_ * kBlockBytes;
  }

  void Run(std::byte* out) const {
    const bool by_blocks = loads_ <= internal::kMostLoads && image_.width > 0 &&
                           last_load_ >= row_start_ &&
                           window_.width >= per_block_;
    Strip strip;
    for (int64_t first = 0; first < window_.height; first += kStripRows) {
      strip.rows = std::min(kStripRows, window_.height - first);
      strip.out = out + first * out_row_;
      for (int64_t row = 0; row < strip.rows; ++row) {
        const int64_t y = SourceIndex(window_.top + first + row, image_.height,
                                      window_.border);
        strip.offsets[row] = y == kOutside ? kFillRow : y * image_.row_stride;
      }
      by_blocks ? CopyBlocks(strip) : CopyElements(strip);
    }
  }

 private:
  // Fills `run` for the block at output column `x`, and returns where it loads.
  int64_t PlanRun(int64_t x, BlockRun& run) const {
    int64_t offsets[kBlockBytes];
    int64_t lowest = last_load_;
    for (int64_t i = 0; i < per_block_; ++i) {
      const int64_t column =
          SourceIndex(window_.left + x + i, image_.width, window_.border);
      offsets[i] =
          column == kOutside ? kFillRow : column * image_.column_stride;
      if (column != kOutside) lowest = std::min(lowest, offsets[i]);
    }
    std::memset(run.pattern, internal::kNoByte, sizeof run.pattern);
    for (int64_t i = 0; i < per_block_; ++i) {
      if (offsets[i] == kFillRow) continue;
      for (int64_t byte = 0; byte < size_; ++byte) {
        const uint64_t at = offsets[i] - lowest + byte;
        run.pattern[at / kBlockBytes][i * size_ + byte] = at % kBlockBytes;
      }
    }
    run.loads = static_cast<int>(loads_);
    run.in_step = per_block_ * image_.column_stride;
    run.blocks = 1;

    // The pattern repeats while blocks and their loads stay inside the row.
    const int64_t first = window_.left + x;
    const int64_t columns = std::min(image_.width - first, window_.width - x);
    if (first >= 0 && columns >= 2 * per_block_) {
      run.blocks = columns / per_block_;
      const auto inside = [&](int64_t load) {
        return load >= row_start_ && load <= last_load_;
      };
      while (!inside(lowest + (run.blocks - 1) * run.in_step)) --run.blocks;
    }
    return lowest;
  }

  void CopyBlocks(const Strip& strip) const {
    BlockRun run;
    std::byte fill[kBlockBytes] = {};
    for (int64_t x = 0; x < window_.width; x += run.blocks * per_block_) {
      x = std::min(x, window_.width - per_block_);  // The last block overlaps.
      const std::byte* in = image_.data + PlanRun(x, run);
      for (int64_t channel = 0; channel < image_.channels; ++channel) {
        for (int byte = 0; window_.fill != nullptr && byte < kBlockBytes;
             ++byte) {
          fill[byte] = window_.fill[channel * size_ + (byte & (size_ - 1))];
        }
        internal::ShuffleRows(run, in + channel * image_.channel_stride,
                              strip.offsets, strip.rows, fill,
                              strip.out + channel * out_plane_ + x * size_,
                              out_row_);
      }
    }
  }

  // For rows narrower than a block, and for columns far apart.
  void CopyElements(const Strip& strip) const {
    static constexpr std::byte kZero[kBlockBytes] = {};
    for (int64_t channel = 0; channel < image_.channels; ++channel) {
      const std::byte* fill =
          window_.fill != nullptr ? window_.fill + channel * size_ : kZero;
      for (int64_t row = 0; row < strip.rows; ++row) {
        std::byte* out = strip.out + channel * out_plane_ + row * out_row_;
        for (int64_t x = 0; x < window_.width; ++x) {
          const int64_t column =
              SourceIndex(window_.left + x, image_.width, window_.border);
          const std::byte* in = fill;
          if (column != kOutside && strip.offsets[row] != kFillRow) {
            in = image_.data + channel * image_.channel_stride +
                 strip.offsets[row] + column * image_.column_stride;
          }
          if (size_ == 1) {
            out[x] = *in;
          } else {
            std::memcpy(out + x * size_, in, size_);
          }
        }
      }
    }
  }

  const StridedImage& image_;
  const Window& window_;
  const int64_t size_;
  const int64_t per_block_;
  const int64_t out_row_;
  const int64_t out_plane_;
  int64_t loads_;
  // The lowest and highest offsets in a row from which a block may load.
  int64_t row_start_;
  int64_t last_load_;
};

}  // namespace

void CropImage(const StridedImage& image, const Window& window,
               std::byte* out) {
  Cropper(image, window).Run(out);
}

}  // namespace headrace
