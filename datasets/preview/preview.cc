#include "headrace/datasets/preview/preview.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "headrace/datasets/codecs/image/png_writer.h"
#include "headrace/datasets/preview/overlay.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/kernels/cast/cast.h"

namespace headrace {
namespace {

constexpr int64_t kGap = 2;
constexpr uint8_t kBackground =
    96;  // Unlike the black or white of most borders.
constexpr int64_t kSmallestCell = 56;
constexpr int64_t kLargestCell = 256;

absl::StatusOr<std::vector<Tensor>> SingleImages(
    absl::Span<const Tensor> tensors) {
  std::vector<Tensor> images;
  for (const Tensor& tensor : tensors) {
    for (int64_t i = 0; i < (tensor.rank() == 4 ? tensor.shape()[0] : 1); ++i) {
      const Tensor& image =
          images.emplace_back(tensor.rank() == 4 ? tensor.Row(i) : tensor);
      if (image.rank() != 3 ||
          (image.shape()[0] != 1 && image.shape()[0] != 3) ||
          image.size() == 0) {
        return InvalidArgument(
            "a preview needs images of 1 or 3 channels, not samples of shape ",
            FormatShape(image.shape()));
      }
    }
  }
  if (images.empty())
    return InvalidArgument("a preview needs at least one image");
  return images;
}

int64_t StepFor(const Tensor& image) {
  return (std::max(image.shape()[1], image.shape()[2]) + kLargestCell - 1) /
         kLargestCell;
}

// Every `step`th row and column, as float32.
absl::StatusOr<Tensor> Thinned(const Tensor& image, int64_t step) {
  const Shape& shape = image.shape();
  const Strides& strides = image.strides();
  return Cast(image.View({shape[0], (shape[1] + step - 1) / step,
                          (shape[2] + step - 1) / step},
                         {strides[0], strides[1] * step, strides[2] * step}),
              {DType::kFloat32});
}

struct Range {
  double black;
  double white;
};

Range RangeToShow(const std::vector<Tensor>& images) {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  bool whole = true;
  for (const Tensor& image : images) {
    for (const double value : image.values<float>()) {
      if (!std::isfinite(value)) continue;
      lowest = std::min(lowest, value);
      highest = std::max(highest, value);
      whole = whole && value == std::floor(value);
    }
  }
  if (lowest >= 0 && highest <= 1) return {0, 1};
  if (lowest >= 0 && highest <= 255 && (whole || highest > 64)) return {0, 255};
  return {lowest, highest > lowest ? highest : lowest + 1};
}

void Draw(const Tensor& image, Range range, int64_t zoom, uint8_t* corner,
          int64_t row_bytes) {
  const absl::Span<const float> values = image.values<float>();
  const int64_t height = image.shape()[1];
  const int64_t width = image.shape()[2];
  for (int64_t y = 0; y < height * zoom; ++y) {
    for (int64_t x = 0; x < width * zoom; ++x) {
      for (int64_t channel = 0; channel < 3; ++channel) {
        const float value =
            values[(channel % image.shape()[0] * height + y / zoom) * width +
                   x / zoom];
        const double level =
            (value - range.black) / (range.white - range.black);
        corner[y * row_bytes + 3 * x + channel] =
            level > 0 ? std::lround(255 * std::min(level, 1.0)) : 0;
      }
    }
  }
}

// `annotations` is empty, or has an entry for each image.
absl::StatusOr<Tensor> LayOut(
    absl::Span<const Tensor> tensors,
    absl::Span<const absl::Span<const FieldValue>> annotations) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Tensor> images, SingleImages(tensors));
  int64_t height = 0;
  int64_t width = 0;
  std::vector<int64_t> steps;
  for (Tensor& image : images) {
    steps.push_back(StepFor(image));
    ABSL_ASSIGN_OR_RETURN(image, Thinned(image, steps.back()));
    height = std::max(height, image.shape()[1]);
    width = std::max(width, image.shape()[2]);
  }
  const int64_t zoom =
      (kSmallestCell + std::max(height, width) - 1) / std::max(height, width);
  const int64_t count = std::ssize(images);
  const auto columns =
      static_cast<int64_t>(std::ceil(std::sqrt(static_cast<double>(count))));
  const int64_t rows = (count + columns - 1) / columns;
  const int64_t down = height * zoom + kGap;
  const int64_t across = width * zoom + kGap;

  ABSL_ASSIGN_OR_RETURN(
      Tensor grid,
      Tensor::Allocate(DType::kUInt8,
                       {rows * down + kGap, columns * across + kGap, 3}));
  const absl::Span<uint8_t> pixels = grid.mutable_values<uint8_t>();
  std::ranges::fill(pixels, kBackground);
  const Range range = RangeToShow(images);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t top =
        kGap + i / columns * down + (height - images[i].shape()[1]) * zoom / 2;
    const int64_t left =
        kGap + i % columns * across + (width - images[i].shape()[2]) * zoom / 2;
    const internal::Cell cell = {&pixels[top * grid.strides()[0] + 3 * left],
                                 grid.strides()[0],
                                 images[i].shape()[1] * zoom,
                                 images[i].shape()[2] * zoom,
                                 steps[i],
                                 zoom};
    Draw(images[i], range, zoom, cell.corner, cell.row_bytes);
    if (!annotations.empty())
      ABSL_RETURN_IF_ERROR(internal::DrawAnnotations(annotations[i], cell));
  }
  return grid;
}

}  // namespace

absl::StatusOr<Tensor> MakeGrid(absl::Span<const Tensor> tensors) {
  return LayOut(tensors, {});
}

absl::StatusOr<Tensor> MakeGridOfFields(
    absl::Span<const std::vector<FieldValue>> samples) {
  std::vector<Tensor> images;
  std::vector<absl::Span<const FieldValue>> annotations;
  for (const std::vector<FieldValue>& sample : samples) {
    for (const FieldValue& field : sample) {
      if (field.info.role != Role::kImage) continue;
      if (field.tensor.rank() != 3)
        return InvalidArgument("a preview needs images, not samples of shape ",
                               FormatShape(field.tensor.shape()));
      images.push_back(field.tensor);
      annotations.emplace_back(sample);
    }
  }
  return LayOut(images, annotations);
}

absl::Status WritePreview(const std::string& path,
                          absl::Span<const Tensor> images) {
  ABSL_ASSIGN_OR_RETURN(const Tensor grid, MakeGrid(images));
  ABSL_ASSIGN_OR_RETURN(const std::string png, EncodePng(grid));
  return WriteFile(path, png);
}

}  // namespace headrace
