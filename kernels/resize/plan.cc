#include "headrace/kernels/resize/plan.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

#include "headrace/kernels/color/alpha.h"
#include "headrace/kernels/resize/deep.h"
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

// Cuts the scratch memory into parts. Given a null pointer it only adds up
// their sizes, so the same code both sizes the scratch and uses it.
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

// Resizes horizontally into the rows `between_`, and from there vertically.
class Passes {
 public:
  Passes(const ResizePlan& plan, const StridedImage& in, Parts& parts,
         bool channels_last)
      : plan_(plan),
        in_(in),
        width_(plan.columns.window.count),
        planes_(channels_last ? 1 : plan.channels),
        row_bytes_(width_ * plan.channels / planes_),
        steps_(channels_last ? ColumnSteps{plan.channels, 1}
                             : ColumnSteps{1, width_}),
        picks_rows_(plan.filter.is_nearest()),
        between_rows_(picks_rows_ ? plan.rows.window.count : in.height),
        // An odd number of cache lines, to spread over the cache's sets.
        between_stride_(RoundUp(width_ * plan.channels, 64) | 64),
        row_memory_(parts.Take<std::byte>(
            internal::TapsBytes(plan.rows, plan.axis_filter()))),
        column_memory_(parts.Take<std::byte>(
            internal::TapsBytes(plan.columns, plan.axis_filter()))),
        in_order_(parts.Take<int32_t>(
            picks_rows_ ? between_rows_ * int64_t{sizeof(int32_t)} : 0)),
        strip_(parts.Take((in.width + 2) * WidestPixel(plan.channels) *
                          kMaxStripRows)),
        blended_(parts.Take(between_stride_ * kMaxStripRows)),
        between_(parts.Take((RoundUp(between_rows_, kMaxStripRows) + 1) *
                            between_stride_)),
        packed_(parts.Take<std::byte>(in.width * kMaxStripRows)) {}

  void Run(std::byte* out) {
    const internal::ResizeLoops loops = internal::GetResizeLoops();
    const int64_t height = plan_.rows.window.count;
    Taps taps =
        internal::ComputeTaps(plan_.rows, plan_.axis_filter(), row_memory_);
    // A nearest resize picks its rows first, so that the horizontal pass skips
    // the others.
    if (picks_rows_) {
      std::iota(in_order_, in_order_ + height, 0);
      picks_ = std::exchange(taps.first, in_order_);
    }
    KeepsRows() ? CopyRows() : BlendStrips(loops);
    for (int64_t c = 0; c < planes_; ++c) {
      loops.blend_rows(
          between_ + c * row_bytes_, between_stride_, taps, height, row_bytes_,
          reinterpret_cast<uint8_t*>(out) + c * height * row_bytes_);
    }
  }

 private:
  const std::byte* SourceRow(int64_t y, int64_t channel) const {
    return in_.data + (picks_rows_ ? picks_[y] : y) * in_.row_stride +
           channel * in_.channel_stride;
  }

  // Whether the source's rows have the width and layout of the result's.
  bool KeepsRows() const {
    return plan_.columns.from == plan_.columns.to &&
           in_.column_stride == steps_.pixel &&
           (planes_ == plan_.channels || in_.channel_stride == 1);
  }

  void CopyRows() const {
    for (int64_t y = 0; y < between_rows_; ++y) {
      for (int64_t c = 0; c < planes_; ++c)
        std::memcpy(between_ + y * between_stride_ + c * row_bytes_,
                    SourceRow(y, c), row_bytes_);
    }
  }

  // Interleaved channels are transposed together, and planes one by one. A row
  // whose pixels are far apart is first copied to contiguous memory.
  void BlendStrips(const internal::ResizeLoops& loops) const {
    const Taps taps = internal::ComputeTaps(plan_.columns, plan_.axis_filter(),
                                            column_memory_);
    const int64_t channels = plan_.channels, margin = WidestPixel(channels);
    const bool spread = std::abs(in_.column_stride) > margin;
    const int64_t together =
        !spread && std::abs(in_.channel_stride) * (channels - 1) < margin
            ? channels
            : 1;
    const ColumnSteps in_steps = {spread ? 1 : in_.column_stride,
                                  together > 1 ? in_.channel_stride : 0};
    const int64_t across = (in_.width - 1) * in_steps.pixel,
                  through = (together - 1) * in_steps.channel;
    const int64_t lowest =
        std::min<int64_t>(across, 0) + std::min<int64_t>(through, 0);
    uint8_t* columns = strip_ + margin * loops.strip_rows;

    for (int64_t top = 0; top < between_rows_; top += loops.strip_rows) {
      // A large source is in no cache, so the next strip is fetched while this
      // one is blended.
      const int64_t next_rows =
          std::min(loops.strip_rows, between_rows_ - top - loops.strip_rows);
      internal::Lookahead ahead = {SourceRow(top, 0)};
      if (next_rows > 0 && taps.pairs > 0 && together == channels &&
          in_.row_stride < 2 * std::abs(across)) {
        ahead = {
            SourceRow(top + loops.strip_rows, 0),
            next_rows * in_.row_stride / (width_ * channels * taps.pairs) + 1};
      }
      for (int64_t c = 0; c < channels; c += together) {
        std::array<const uint8_t*, kMaxStripRows> rows;
        for (int64_t i = 0; i < loops.strip_rows; ++i) {
          const std::byte* row =
              SourceRow(std::min(top + i, between_rows_ - 1), c);
          if (spread) row = Pack(row, packed_ + i * in_.width);
          rows[i] = reinterpret_cast<const uint8_t*>(row + lowest);
        }
        loops.to_columns(rows.data(), std::abs(across) + std::abs(through) + 1,
                         columns);
        loops.blend_columns(columns - lowest * loops.strip_rows, in_steps, taps,
                            width_, together,
                            blended_ + c * steps_.channel * loops.strip_rows,
                            steps_, ahead);
      }
      loops.to_rows(blended_, width_ * channels,
                    between_ + top * between_stride_, between_stride_);
    }
  }

  const std::byte* Pack(const std::byte* row, std::byte* to) const {
    const int64_t width = in_.width, step = in_.column_stride;
    for (int64_t x = 0; x < width; ++x) to[x] = row[x * step];
    return to;
  }

  const ResizePlan& plan_;
  const StridedImage& in_;
  const int64_t width_, planes_, row_bytes_;  // Of the result.
  const ColumnSteps steps_;
  const bool picks_rows_;
  const int64_t between_rows_, between_stride_;
  const int32_t* picks_ = nullptr;

  // Scratch memory.
  std::byte *const row_memory_, *const column_memory_;
  int32_t* const in_order_;
  uint8_t *const strip_, *const blended_, *const between_;
  std::byte* const packed_;
};

void RunPasses(const ResizePlan& plan, const StridedImage& in, Parts& parts,
               std::byte* out, bool channels_last) {
  Passes passes(plan, in, parts, channels_last);
  if (!parts.only_counts()) passes.Run(out);
}

void RunInOrder(const ResizePlan& plan, const StridedImage& in, Parts& parts,
                std::byte* out, bool channels_last) {
  if (!plan.StartsVertically())
    return RunPasses(plan, in, parts, out, channels_last);
  const int64_t height = plan.rows.window.count, channels = plan.channels;
  ResizePlan vertical = plan, horizontal = plan;
  vertical.columns = ResizeAxis::Whole(in.width, in.width);
  horizontal.rows = ResizeAxis::Whole(height, height);
  auto* shorter = parts.Take<std::byte>(channels * height * in.width);
  // In the source's own layout, the first pass transposes nothing.
  const bool is_interleaved =
      in.channel_stride == 1 && in.column_stride == channels;
  RunPasses(vertical, in, parts, shorter, is_interleaved);
  RunPasses(horizontal,
            is_interleaved
                ? StridedImage{shorter, 1, channels, height, in.width, 1,
                               in.width * channels, channels}
                : Planes(shorter, channels, height, in.width),
            parts, out, channels_last);
}

void RunWithAlpha(const ResizePlan& plan, const StridedImage& in, Parts& parts,
                  std::byte* out, bool channels_last) {
  const int64_t channels = plan.channels;
  if (!plan.WeighsByAlpha())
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
  DivideByAlpha(reinterpret_cast<uint8_t*>(out), channels, pixels,
                channels_last);
}

}  // namespace

bool ResizePlan::StartsVertically() const {
  const int64_t rows_lost = rows.from - rows.to;
  if (rows_lost <= 0 || filter.is_torch() || filter.is_nearest()) return false;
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
  Parts parts(nullptr);
  RunWithAlpha(
      *this,
      Planes(nullptr, channels, SourceRows().count, SourceColumns().count),
      parts, nullptr, false);
  return parts.used();
}

void ResizePlan::Run(const StridedImage& source, std::byte* scratch,
                     std::byte* out, bool channels_last) const {
  if (dtype != DType::kUInt8)
    return internal::RunDeep(*this, source, scratch, out, channels_last);
  Parts parts(scratch);
  RunWithAlpha(*this, source, parts, out, channels_last);
}

}  // namespace headrace
