#include "headrace/kernels/crop/crop.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "headrace/core/tensor.h"
#include "headrace/kernels/crop/block_plan.h"
#include "headrace/kernels/crop/crop_rows.h"
#include "headrace/kernels/transpose/copy.h"

namespace headrace {
namespace {

// For pixels of many channels, whose columns are too far apart for a block.
void Transpose(const StridedImage& image, const Window& window,
               std::byte* out) {
  const DType dtype =
      std::ranges::find(kDTypes, image.element_size, &DTypeInfo::size)->value;
  const std::byte* first = image.data + window.top * image.row_stride +
                           window.left * image.column_stride;
  CopyToRowMajor(
      Tensor::Wrap(
          first, dtype, {image.channels, window.height, window.width},
          {image.channel_stride, image.row_stride, image.column_stride})
          .value(),
      out);
}

// The fallback: a few elements, or a window that crosses the border of an image
// that blocks cannot gather.
template <int kSize>
void CopyElements(const StridedImage& image, const Window& window,
                  std::byte* out) {
  static constexpr std::byte kZero[kSize] = {};
  constexpr int64_t kSide = 64;
  int64_t rows[kSide], columns[kSide];
  for (int64_t top = 0; top < window.height; top += kSide) {
    const int64_t height = std::min(kSide, window.height - top);
    internal::SourceOffsets(window.top + top, height, image.height,
                            window.border, image.row_stride, rows);
    for (int64_t left = 0; left < window.width; left += kSide) {
      const int64_t width = std::min(kSide, window.width - left);
      internal::SourceOffsets(window.left + left, width, image.width,
                              window.border, image.column_stride, columns);
      for (int64_t y = 0; y < height; ++y) {
        for (int64_t c = 0; c < image.channels; ++c) {
          const std::byte* fill =
              window.fill != nullptr ? window.fill + c * kSize : kZero;
          std::byte* to =
              out +
              ((c * window.height + top + y) * window.width + left) * kSize;
          for (int64_t x = 0; x < width; ++x) {
            const bool outside = rows[y] == internal::kOutside ||
                                 columns[x] == internal::kOutside;
            std::memcpy(to + x * kSize,
                        outside ? fill
                                : image.data + (c * image.channel_stride +
                                                rows[y] + columns[x]),
                        kSize);
          }
        }
      }
    }
  }
}

}  // namespace

void CropImage(const StridedImage& image, const Window& window,
               std::byte* out) {
  const int64_t size = image.element_size;
  const int64_t plane = window.height * window.width;
  if (const internal::BlockPlan plan(image, window); plan.fits()) {
    return plan.ForEach([&](const internal::BlockRows& blocks, int64_t channel,
                            int64_t first) {
      internal::CopyBlockRows(blocks, out + (channel * plane + first) * size,
                              window.width * size);
    });
  }
  constexpr int64_t kWorthTransposing = 256;
  if (IsInside(window, image) && image.channels * plane >= kWorthTransposing)
    return Transpose(image, window, out);
  static constexpr decltype(&CopyElements<1>) kBySize[] = {
      CopyElements<1>, CopyElements<2>, CopyElements<4>, CopyElements<8>,
      CopyElements<16>};
  kBySize[std::countr_zero<unsigned>(image.element_size)](image, window, out);
}

}  // namespace headrace
