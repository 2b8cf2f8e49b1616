#include "headrace/kernels/resize/plan.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "headrace/kernels/resize/resize_rows.h"

namespace headrace {
namespace {

using internal::ColumnSteps;
using internal::kMaxStripRows;
using internal::Taps;

// Pillow holds a size in a float. The two limits also keep all products within
// 63 bits.
constexpr int64_t kLongestSide = 1 << 24;
constexpr int64_t kMostChannels = 1 << 10;

constexpr int64_t RoundUp(int64_t value, int64_t step) {
  return (value + step - 1) / step * step;
}

// Cuts the scratch memory into parts. With no memory it only counts, so one
// piece of code both sizes and uses it.
class Parts {
 public:
  explicit Parts(std::byte* memory) : memory_(memory) {}

  template <class T = uint8_t>
  T* Take(int64_t bytes) {
    const int64_t start = std::exchange(used_, used_ + RoundUp(bytes, 64));
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + start);
  }

  bool only_counts() const { return memory_ == nullptr; }
  int64_t used() const { return used_; }

 private:
  std::byte* memory_;
  int64_t used_ = 0;
};

// The most bytes between two pixels of a row that is read in place. RGB may be
// a view of RGBA.
int64_t WidestPixel(int64_t channels) { return std::max<int64_t>(channels, 4); }

StridedImage Planes(const std::byte* data, int64_t channels, int64_t height,
                    int64_t width) {
  return {data, 1, channels, height, width, height * width, width, 1};
}

// Horizontally, then vertically.
void RunPasses(const ResizePlan& plan, const StridedImage& in, Parts& parts,
               std::byte* out, bool channels_last) {
  const int64_t channels = plan.channels, height = plan.rows.window.count,
                width = plan.columns.window.count;
  // Rows that are only picked are picked first, to spare the work on the
  // others.
  const bool picks_rows = plan.interpolation == Interpolation::kNearest;
  const int64_t between_rows = picks_rows ? height : in.height;
  const int64_t between_stride = RoundUp(width * channels, 64) |
                                 64;  // Odd, to spread over the cache's sets.
  const int64_t margin = WidestPixel(channels);

  auto* row_memory =
      parts.Take<std::byte>(internal::TapsBytes(plan.rows, plan.interpolation));
  auto* column_memory = parts.Take<std::byte>(
      internal::TapsBytes(plan.columns, plan.interpolation));
  auto* in_order =
      parts.Take<int32_t>(picks_rows ? height * int64_t{sizeof(int32_t)} : 0);
  uint8_t* strip = parts.Take((in.width + 2) * margin * kMaxStripRows);
  uint8_t* blended = parts.Take(between_stride * kMaxStripRows);
  uint8_t* between =
      parts.Take((RoundUp(between_rows, kMaxStripRows) + 1) * between_stride);
  auto* packed = parts.Take<std::byte>(in.width * kMaxStripRows);
  if (parts.only_counts()) return;

  Taps row_taps =
      internal::ComputeTaps(plan.rows, plan.interpolation, row_memory);
  const Taps column_taps =
      internal::ComputeTaps(plan.columns, plan.interpolation, column_memory);
  const internal::ResizeLoops loops = internal::GetResizeLoops();
  const ColumnSteps out_steps =
      channels_last ? ColumnSteps{channels, 1} : ColumnSteps{1, width};

  // Interleaved channels are transposed together, and planes one by one. A row
  // that is spread out is packed first.
  const bool spread = std::abs(in.column_stride) > margin;
  const int64_t pixel_step = spread ? 1 : in.column_stride;
  const int64_t together =
      !spread && std::abs(in.channel_stride) * (channels - 1) < margin
          ? channels
          : 1;
  const ColumnSteps in_steps = {pixel_step,
                                together > 1 ? in.channel_stride : 0};
  const int64_t across = (in.width - 1) * in_steps.pixel,
                through = (together - 1) * in_steps.channel;
  const int64_t lowest =
      std::min<int64_t>(across, 0) + std::min<int64_t>(through, 0);
  uint8_t* columns = strip + margin * loops.strip_rows;

  for (int64_t top = 0; top < between_rows; top += loops.strip_rows) {
    for (int64_t c = 0; c < channels; c += together) {
      std::array<const uint8_t*, kMaxStripRows> rows;
      for (int64_t i = 0; i < loops.strip_rows; ++i) {
        const int64_t y = std::min(top + i, between_rows - 1);
        const std::byte* row =
            in.data + (picks_rows ? row_taps.first[y] : y) * in.row_stride +
            c * in.channel_stride;
        if (spread) {
          for (int64_t x = 0; x < in.width; ++x)
            packed[i * in.width + x] = row[x * in.column_stride];
          row = packed + i * in.width;
        }
        rows[i] = reinterpret_cast<const uint8_t*>(row + lowest);
      }
      loops.to_columns(rows.data(), std::abs(across) + std::abs(through) + 1,
                       columns);
      loops.blend_columns(columns - lowest * loops.strip_rows, in_steps,
                          column_taps, width, together,
                          blended + c * out_steps.channel * loops.strip_rows,
                          out_steps);
    }
    loops.to_rows(blended, width * channels, between + top * between_stride,
                  between_stride);
  }

  if (picks_rows) {
    std::iota(in_order, in_order + height, 0);
    row_taps.first = in_order;
  }
  const int64_t planes = channels_last ? 1 : channels,
                row_bytes = width * channels / planes;
  for (int64_t c = 0; c < planes; ++c) {
    loops.blend_rows(between + c * row_bytes, between_stride, row_taps, height,
                     row_bytes,
                     reinterpret_cast<uint8_t*>(out) + c * height * row_bytes);
  }
}

// Pillow shrinks a very tall image vertically first.
void RunInOrder(const ResizePlan& plan, const StridedImage& in, Parts& parts,
                std::byte* out, bool channels_last) {
  if (plan.rows.from <= plan.columns.from * 100 ||
      plan.rows.to >= plan.rows.from)
    return RunPasses(plan, in, parts, out, channels_last);
  const int64_t height = plan.rows.window.count;
  ResizePlan vertical = plan, horizontal = plan;
  vertical.columns = ResizeAxis::Whole(in.width, in.width);
  horizontal.rows = ResizeAxis::Whole(height, height);
  auto* shorter = parts.Take<std::byte>(plan.channels * height * in.width);
  RunPasses(vertical, in, parts, shorter, /*channels_last=*/false);
  RunPasses(horizontal, Planes(shorter, plan.channels, height, in.width), parts,
            out, channels_last);
}

void MultiplyByAlpha(uint8_t* planes, int64_t channels, int64_t pixels) {
  const uint8_t* alpha = planes + (channels - 1) * pixels;
  for (uint8_t* plane = planes; plane != alpha; plane += pixels) {
    for (int64_t i = 0; i < pixels; ++i)
      plane[i] = static_cast<uint8_t>((plane[i] * alpha[i] + 127) / 255);
  }
}

void DivideByAlpha(uint8_t* image, int64_t channels, int64_t pixels,
                   ColumnSteps steps) {
  for (int64_t i = 0; i < pixels; ++i, image += steps.pixel) {
    const int alpha = image[(channels - 1) * steps.channel];
    for (int64_t c = 0; c < channels - 1 && alpha != 0 && alpha != 255; ++c) {
      uint8_t& value = image[c * steps.channel];
      value = static_cast<uint8_t>(std::min(255 * value / alpha, 255));
    }
  }
}

void RunWithAlpha(const ResizePlan& plan, const StridedImage& in, Parts& parts,
                  std::byte* out, bool channels_last) {
  const int64_t channels = plan.channels;
  const bool blends =
      plan.interpolation != Interpolation::kNearest &&
      (plan.rows.from != plan.rows.to || plan.columns.from != plan.columns.to);
  if (!blends || (channels != 2 && channels != 4))
    return RunInOrder(plan, in, parts, out, channels_last);

  auto* weighted = parts.Take<std::byte>(channels * in.height * in.width);
  if (!parts.only_counts()) {
    CropImage(in, {.height = in.height, .width = in.width}, weighted);
    MultiplyByAlpha(reinterpret_cast<uint8_t*>(weighted), channels,
                    in.height * in.width);
  }
  RunInOrder(plan, Planes(weighted, channels, in.height, in.width), parts, out,
             channels_last);
  if (parts.only_counts()) return;
  const int64_t pixels = plan.rows.window.count * plan.columns.window.count;
  DivideByAlpha(
      reinterpret_cast<uint8_t*>(out), channels, pixels,
      channels_last ? ColumnSteps{channels, 1} : ColumnSteps{1, pixels});
}

}  // namespace

absl::Status ResizePlan::Check() const {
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
  return absl::OkStatus();
}

int64_t ResizePlan::ScratchBytes() const {
  Parts parts(nullptr);
  RunWithAlpha(
      *this,
      Planes(nullptr, channels, SourceRows().count, SourceColumns().count),
      parts, nullptr, false);
  return parts.used();
}

void ResizePlan::Run(const StridedImage& source, std::byte* scratch,
                     std::byte* out, bool channels_last) const {
  Parts parts(scratch);
  RunWithAlpha(*this, source, parts, out, channels_last);
}

}  // namespace headrace
