#include "headrace/kernels/resize/plan.h"

#include <algorithm>

#include "headrace/kernels/color/alpha.h"
#include "headrace/kernels/resize/band_resizer.h"
#include "headrace/kernels/resize/deep.h"

namespace headrace {
namespace {

using internal::BandResizer;

// Pillow holds a size in a float. The two limits also keep all products within
// 63 bits.
constexpr int64_t kLongestSide = 1 << 24;
constexpr int64_t kMostChannels = 1 << 10;

// Of the copy of the source whose colours are weighted.
int64_t WeightedBytes(const ResizePlan& plan) {
  if (!plan.WeighsByAlpha()) return 0;
  return (plan.channels * plan.SourceRows().count * plan.SourceColumns().count +
          63) &
         ~63;
}

}  // namespace

bool ResizePlan::StartsVertically() const {
  if (filter.is_nearest() || rows.from == rows.to) return false;
  // With one pass there is no order, and fewer rows are less to transpose.
  if (columns.from == columns.to) return rows.to < rows.from;
  if (is_transposed) return !Transposed().StartsVertically();
  const int64_t rows_lost = rows.from - rows.to;
  if (rows_lost <= 0 || filter.is_torch()) return false;
  return filter.arithmetic == Arithmetic::kPillow13
             ? rows_lost > 2 * (columns.from - columns.to)
             : rows.from > columns.from * 100;
}

bool ResizePlan::WeighsByAlpha() const {
  return dtype == DType::kUInt8 && (channels == 2 || channels == 4) &&
         filter.alpha.value_or(!filter.is_torch()) && !filter.is_nearest() &&
         (rows.from != rows.to || columns.from != columns.to);
}

absl::Status ResizePlan::Check() const {
  ABSL_RETURN_IF_ERROR(filter.Check());
  if (dtype != DType::kUInt8 && dtype != DType::kUInt16 &&
      dtype != DType::kFloat32)
    return InvalidArgument("needs a uint8, uint16 or float32 image, not ",
                           NameOf(dtype));
  if (dtype != DType::kUInt8 && filter.alpha == true)
    return InvalidArgument("alpha=True needs a uint8 image, not ",
                           NameOf(dtype));
  if (dtype == DType::kUInt16 && filter.is_torch())
    return InvalidArgument(
        "arithmetic='torch' needs a uint8 or float32 image, not uint16");
  if (axis_filter().blends_in_float32 &&
      filter.interpolation != Interpolation::kBilinear &&
      (filter.interpolation != Interpolation::kBicubic || !filter.antialiases))
    return InvalidArgument(
        "arithmetic='torch' offers bilinear for a float32 image, or bicubic "
        "with antialias");
  if (filter.alpha == true && channels != 2 && channels != 4)
    return InvalidArgument("alpha=True needs 2 or 4 channels, not ", channels);
  if (channels < 1 || channels > kMostChannels)
    return InvalidArgument("an image has 1 to ", kMostChannels,
                           " channels, not ", channels);
  const auto [least, most] =
      std::minmax({rows.from, rows.to, columns.from, columns.to});
  if (least < 1 || most > kLongestSide) {
    return InvalidArgument("cannot go from ", rows.from, " by ", columns.from,
                           " to ", rows.to, " by ", columns.to,
                           ": a side has 1 to ", kLongestSide, " pixels");
  }
  if (!filter.alpha && WeighsByAlpha())
    return internal::AlphaIsUnknown(channels);
  return absl::OkStatus();
}

int64_t ResizePlan::ScratchBytes() const {
  if (dtype != DType::kUInt8) return internal::DeepScratchBytes(*this);
  return WeightedBytes(*this) +
         BandResizer::ScratchBytes(*this, RowOrder::kWhole);
}

void ResizePlan::Run(const StridedImage& source, std::byte* scratch,
                     std::byte* out, bool channels_last) const {
  if (dtype != DType::kUInt8)
    return internal::RunDeep(*this, source, scratch, out, channels_last);
  const int64_t pixels = rows.window.count * columns.window.count;
  BandResizer resizer(*this, RowOrder::kWhole, scratch + WeightedBytes(*this),
                      {out, channels_last, pixels});
  if (!WeighsByAlpha()) return resizer.Add(source);
  const int64_t height = source.height, width = source.width;
  CropImage(source, {.height = height, .width = width}, scratch);
  MultiplyByAlpha(reinterpret_cast<uint8_t*>(scratch), channels,
                  height * width);
  resizer.Add({scratch, 1, channels, height, width, height * width, width, 1});
  DivideByAlpha(reinterpret_cast<uint8_t*>(out), channels, pixels,
                channels_last);
}

}  // namespace headrace
