// These types describe one array of a sample in memory. Unlike a Tensor they
// own nothing and never allocate, because a loader makes millions of them each
// second.

#ifndef HEADRACE_DATASETS_CODECS_SAMPLE_VIEW_H_
#define HEADRACE_DATASETS_CODECS_SAMPLE_VIEW_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "headrace/core/tensor.h"

namespace headrace {

inline constexpr int kMaxSampleRank = 6;

// An image is [channels, height, width], whatever its order in memory.
struct SampleSpec {
  DType dtype = DType::kUInt8;
  int rank = 0;
  std::array<int64_t, kMaxSampleRank> dims = {};  // Zero beyond `rank`.

  // Fails above kMaxSampleRank, and on a negative or overflowing size.
  static absl::StatusOr<SampleSpec> Of(DType dtype, Dims shape);

  static constexpr SampleSpec Image(DType dtype, int64_t channels,
                                    int64_t height, int64_t width) {
    return {dtype, 3, {channels, height, width}};
  }

  Dims shape() const { return {dims.data(), static_cast<size_t>(rank)}; }
  int64_t size() const { return ElementCount(shape()); }
  int64_t byte_size() const { return size() * SizeOf(dtype); }

  // For an image.
  int64_t channels() const { return dims[0]; }
  int64_t height() const { return dims[1]; }
  int64_t width() const { return dims[2]; }

  bool operator==(const SampleSpec&) const = default;
};

// What is added to each side of an image.
struct Margins {
  int64_t left = 0, top = 0, right = 0, bottom = 0;
};

// A rectangle of an image.
struct Region {
  int64_t top = 0;
  int64_t left = 0;
  int64_t height = 0;
  int64_t width = 0;

  bool operator==(const Region&) const = default;
};

struct SampleView {
  SampleSpec spec;
  const std::byte* data = nullptr;
  std::array<int64_t, kMaxSampleRank> strides = {};  // In bytes.
  // Whether the last of an image's 2 or 4 channels is alpha, if that is known.
  std::optional<bool> has_alpha = std::nullopt;

  static SampleView RowMajor(const SampleSpec& spec, const void* data) {
    SampleView view{spec, static_cast<const std::byte*>(data)};
    int64_t stride = SizeOf(spec.dtype);
    for (int axis = spec.rank; axis-- > 0; stride *= spec.dims[axis])
      view.strides[axis] = stride;
    return view;
  }

  // An image that is stored as HWC, with rows `row_stride` bytes apart.
  static SampleView Interleaved(const SampleSpec& image, const void* data,
                                int64_t row_stride) {
    const int64_t size = SizeOf(image.dtype);
    return {image,
            static_cast<const std::byte*>(data),
            {size, row_stride, image.channels() * size}};
  }

  // `tensor` must outlive the view.
  static absl::StatusOr<SampleView> Of(const Tensor& tensor);

  // A read-only tensor over the same memory, which it does not keep alive.
  Tensor AsTensor() const;

  // Copies the elements in row-major order. It suits small arrays.
  void CopyTo(std::byte* out) const;

  // A part of a [C,H,W] image.
  SampleView Cropped(const Region& region) const {
    return {SampleSpec::Image(spec.dtype, spec.channels(), region.height,
                              region.width),
            data + region.top * strides[1] + region.left * strides[2], strides,
            has_alpha};
  }

  bool is_contiguous() const {
    return IsRowMajor(spec.shape(),
                      {strides.data(), static_cast<size_t>(spec.rank)},
                      SizeOf(spec.dtype));
  }
};

// How an image of rank 3 is given: [H,W,C] or [C,H,W].
enum class AxisOrder { kChannelsLast, kChannelsFirst };

namespace internal {

// A user's [H,W,C] or [H,W] image as [C,H,W], without its data. `strides` may
// be empty. Unless `layout` is given, a shape that looks like [C,H,W] is an
// error.
absl::StatusOr<SampleView> ImageView(DType dtype, Dims shape, Dims strides,
                                     std::optional<AxisOrder> layout);

// The image that `tensor` holds, with its data.
absl::StatusOr<SampleView> ImageView(const Tensor& tensor,
                                     std::optional<AxisOrder> layout);

}  // namespace internal

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_SAMPLE_VIEW_H_
