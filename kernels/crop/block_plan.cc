#include "headrace/kernels/crop/block_plan.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

namespace headrace::internal {

// A random crop meets its borders at random places, so the loops do not branch
// on them.
void SourceOffsets(int64_t first, int64_t count, int64_t size, Border border,
                   int64_t stride, int64_t* offsets) {
  const auto write = [&](const auto& offset_of) {
    for (int64_t i = 0; i < count; ++i) offsets[i] = offset_of(first + i);
  };
  if (border == Border::kConstant) {
    return write([&](int64_t at) {
      const int64_t inside =
          static_cast<uint64_t>(at) < static_cast<uint64_t>(size) ? -1 : 0;
      return ((at & inside) * stride) | (kOutside & ~inside);
    });
  }
  if (border == Border::kEdge || size == 1) {
    return write([&](int64_t at) {
      return std::min(std::max<int64_t>(at, 0), size - 1) * stride;
    });
  }
  const int64_t repeat = border == Border::kSymmetric ? 1 : 0;
  const int64_t period = 2 * (size - 1 + repeat);
  const auto unsigned_of = [&](int64_t at) {
    return std::max(at, -at - repeat);
  };
  const auto folded = [&](int64_t at) {
    return std::min(at, period - repeat - at) * stride;
  };
  if (first > -period && first + count <= period) {
    write([&](int64_t at) { return folded(unsigned_of(at)); });
  } else {
    write([&](int64_t at) { return folded(unsigned_of(at) % period); });
  }
}

BlockPlan::BlockPlan(const StridedImage& image, const Window& window)
    : image_(image),
      window_(window),
      size_(image.element_size),
      per_block_(kBlockBytes >>
                 std::countr_zero<unsigned>(image.element_size)) {
  // Neighbours in the output are neighbours in the image under every border,
  // so one block reads from no wider a span than this.
  const int64_t span = (per_block_ - 1) * std::abs(image.column_stride) + size_;
  loads_ = (span + kBlockBytes - 1) / kBlockBytes;
  const int64_t reach = (image.width - 1) * image.column_stride;
  row_start_ = std::min<int64_t>(reach, 0);
  last_load_ = std::max<int64_t>(reach, 0) + size_ - loads_ * kBlockBytes;
}

bool BlockPlan::fits() const {
  return loads_ <= kMostLoads && image_.width > 0 && last_load_ >= row_start_ &&
         window_.width >= per_block_;
}

// Sets the pattern and the count of the blocks from column `x` of the window,
// and returns where in a row the first one loads.
int64_t BlockPlan::PlanColumns(int64_t x, BlockRows& run) const {
  const int64_t first = window_.left + x;
  int64_t offsets[kBlockBytes];
  SourceOffsets(first, per_block_, image_.width, window_.border,
                image_.column_stride, offsets);
  int64_t lowest = last_load_;
  for (int64_t i = 0; i < per_block_; ++i)
    lowest = std::min(lowest, offsets[i] == kOutside ? last_load_ : offsets[i]);

  std::memset(run.pattern, kNoByte, sizeof run.pattern);
  for (int64_t i = 0; i < per_block_; ++i) {
    if (offsets[i] == kOutside) continue;
    for (int64_t byte = 0; byte < size_; ++byte) {
      const uint64_t at = offsets[i] - lowest + byte;
      run.pattern[at / kBlockBytes][i * size_ + byte] = at % kBlockBytes;
    }
  }

  // The pattern repeats while blocks and their loads stay inside the row.
  run.blocks = 1;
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

// PlanColumns with a per-thread cache. Random crops of small images repeat a
// few patterns, and planning one anew is a tenth of such a sample's time.
int64_t BlockPlan::RecallColumns(int64_t x, BlockRows& run) const {
  struct Key {
    int64_t first, left_over, width, stride, size;
    Border border;
    bool operator==(const Key&) const = default;
  };
  struct Planned {
    Key key;
    int64_t lowest, blocks;
    uint8_t pattern[kMostLoads][kBlockBytes];
  };
  constexpr uint64_t kRemembered = 64;
  thread_local Planned memory[kRemembered];

  const Key key = {window_.left + x,
                   window_.width - x,
                   image_.width,
                   image_.column_stride,
                   size_,
                   window_.border};
  Planned& planned =
      memory[(2 * static_cast<uint64_t>(key.first) + (key.stride < 0 ? 1 : 0)) %
             kRemembered];
  if (planned.key == key) {
    std::memcpy(run.pattern, planned.pattern, sizeof run.pattern);
    run.blocks = planned.blocks;
  } else {
    planned.key = key;
    planned.lowest = PlanColumns(x, run);
    planned.blocks = run.blocks;
    std::memcpy(planned.pattern, run.pattern, sizeof run.pattern);
  }
  return planned.lowest;
}

void BlockPlan::ForEach(
    absl::FunctionRef<void(const BlockRows&, int64_t, int64_t)> visit) const {
  constexpr int64_t kStripRows = 64;
  int64_t row_offsets[kStripRows];
  BlockRows run = {.loads = static_cast<int>(loads_),
                   .in_step = per_block_ * image_.column_stride,
                   .row_offsets = row_offsets};
  for (int64_t y = 0; y < window_.height; y += kStripRows) {
    run.rows = std::min(kStripRows, window_.height - y);
    SourceOffsets(window_.top + y, run.rows, image_.height, window_.border,
                  image_.row_stride, row_offsets);
    for (int64_t x = 0; x < window_.width; x += run.blocks * per_block_) {
      x = std::min(x, window_.width - per_block_);
      const std::byte* in = image_.data + RecallColumns(x, run);
      for (int64_t channel = 0; channel < image_.channels; ++channel) {
        for (int byte = 0; window_.fill != nullptr && byte < kBlockBytes;
             ++byte)
          run.fill[byte] = window_.fill[channel * size_ + (byte & (size_ - 1))];
        run.in = in + channel * image_.channel_stride;
        visit(run, channel, y * window_.width + x);
      }
    }
  }
}

}  // namespace headrace::internal
