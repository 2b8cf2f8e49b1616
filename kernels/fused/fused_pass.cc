#include "headrace/kernels/fused/fused_pass.h"

#include <algorithm>
#include <vector>

#include "headrace/core/tensor.h"
#include "headrace/kernels/simd/memory.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

constexpr int64_t kTileBytes = 12 << 10;

// A tile's buffer. It is on the stack, unless one pixel has more channels than
// fit there.
class Tile {
 public:
  explicit Tile(int64_t pixel_bytes)
      : large_(pixel_bytes > kTileBytes ? pixel_bytes : 0) {}
  std::byte* data() { return large_.empty() ? small_ : large_.data(); }

 private:
  alignas(64) std::byte small_[kTileBytes];
  std::vector<std::byte> large_;
};

void RunByTiles(const StridedImage& image, const Window& window,
                const ValueKernel& values, const PassOutput& out,
                int64_t out_plane, internal::Upcoming& upcoming) {
  const int64_t out_size = SizeOf(values.map().out);
  const int64_t in_pixel = image.channels * image.element_size;
  const int64_t out_pixel = image.channels * out_size;
  const int64_t pixels = std::max<int64_t>(
      kTileBytes / std::max(in_pixel, out.channels_last ? out_pixel : 0), 1);
  const int64_t rows = std::max<int64_t>(pixels / window.width, 1);
  Tile gathered(in_pixel);
  Tile mapped(out.channels_last ? out_pixel : 0);

  // A tile is whole rows or a part of one, so it is contiguous in the output.
  Window part = window;
  for (int64_t y = 0; y < window.height; y += rows) {
    for (int64_t x = 0; x < window.width; x += pixels) {
      part.top = window.top + y;
      part.left = window.left + x;
      part.height = std::min(rows, window.height - y);
      part.width = std::min(pixels, window.width - x);
      CropImage(image, part, gathered.data());
      const int64_t count = part.height * part.width;
      const int64_t first = y * window.width + x;
      for (int64_t channel = 0; channel < image.channels; ++channel) {
        std::byte* to = out.channels_last
                            ? mapped.data() + channel * count * out_size
                            : out.data + channel * out_plane + first * out_size;
        values.Run(channel,
                   gathered.data() + channel * count * image.element_size,
                   image.element_size, to, count,
                   out.stream && !out.channels_last, upcoming);
      }
      if (out.channels_last) {
        const Tensor planes =
            Tensor::Wrap(mapped.data(), values.map().out,
                         {count, image.channels}, {out_size, count * out_size})
                .value();
        CopyToRowMajor(planes, out.data + first * out_pixel);
      }
    }
  }
}

// For one row that `values` can read where it is. Interleaved channels share
// cache lines, so all channels of one piece are done while it is in the L1
// cache.
void RunFromSource(const StridedImage& row, const ValueKernel& values,
                   const PassOutput& out, int64_t out_plane,
                   internal::Upcoming& upcoming) {
  const int64_t stride = row.column_stride;
  const auto run = [&](int64_t first, int64_t count, internal::Upcoming& next) {
    const std::byte* from = row.data + first * stride;
    std::byte* to = out.data + first * SizeOf(values.map().out);
    for (int64_t channel = 0; channel < row.channels; ++channel) {
      values.Run(channel, from + channel * row.channel_stride, stride,
                 to + channel * out_plane, count, out.stream, next);
    }
  };
  constexpr int64_t kPiece = 2048;
  int64_t first = 0;
  for (; stride != row.element_size && first + 2 * kPiece < row.width;
       first += kPiece) {
    internal::Upcoming next({row.data + (first + kPiece) * stride,
                             static_cast<size_t>(kPiece * stride)});
    run(first, kPiece, next);
  }
  run(first, row.width - first, upcoming);
}

}  // namespace

void RunFusedPass(const StridedImage& image, const Window& window,
                  const ValueKernel& values, const PassOutput& out) {
  if (image.channels == 0 || window.height == 0 || window.width == 0) return;
  const int64_t count = window.height * window.width;
  const int64_t out_plane =
      (out.plane_rows != 0 ? out.plane_rows * window.width : count) *
      SizeOf(values.map().out);
  PassOutput to = out;
  to.channels_last &= image.channels > 1;
  internal::Upcoming upcoming(out.upcoming);

  const bool rows_adjoin =
      window.height == 1 ||
      image.row_stride == window.width * image.column_stride;
  if (rows_adjoin && IsInside(window, image)) {
    StridedImage row = image;
    row.data +=
        window.top * image.row_stride + window.left * image.column_stride;
    row.height = 1;
    row.width = count;
    if (to.channels_last || !values.Reads(row.column_stride)) {
      RunByTiles(row, {.height = 1, .width = count}, values, to, out_plane,
                 upcoming);
    } else {
      RunFromSource(row, values, to, out_plane, upcoming);
    }
  } else if (values.map().is_identity() && !to.channels_last &&
             to.plane_rows == 0) {
    CropImage(image, window, to.data);
  } else {
    RunByTiles(image, window, values, to, out_plane, upcoming);
  }
  upcoming.FetchRest();
  if (to.stream) internal::FinishStreaming();
}

}  // namespace headrace
