#include "headrace/kernels/resize/passes.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace headrace::internal {
namespace {

constexpr int64_t RoundUp(int64_t value, int64_t step) {
  return (value + step - 1) / step * step;
}

// The most bytes between two pixels of a row that is read in place. RGB may be
// a view of RGBA.
int64_t WidestPixel(int64_t channels) { return std::max<int64_t>(channels, 4); }

}  // namespace

Passes::Passes(const ResizePlan& plan, RowOrder order, bool channels_last,
               Parts& parts)
    : channels_(plan.channels),
      height_(plan.rows.window.count),
      width_(plan.columns.window.count),
      planes_(channels_last ? 1 : channels_),
      row_bytes_(width_ * channels_ / planes_),
      steps_(channels_last ? ColumnSteps{channels_, 1}
                           : ColumnSteps{1, width_}),
      order_(order),
      keeps_width_(plan.columns.from == plan.columns.to) {
  const AxisFilter filter = plan.axis_filter();
  const bool picks_rows = filter.is_nearest() && order == RowOrder::kWhole;
  const int64_t span = LongestSpan(plan.rows, filter);
  all_rows_ = picks_rows ? height_ : plan.SourceRows().count;
  // Rows are moved up when this is full, and few enough that each moves once.
  capacity_ = std::min(all_rows_, span + std::max(span, loops_.strip_rows)) +
              loops_.strip_rows;
  // An odd number of cache lines, to spread over the cache's sets.
  between_stride_ = RoundUp(width_ * channels_, 64) | 64;
  // A strip is transposed in pieces that stay in the cache. Neighbours overlap
  // by the span.
  strip_pixels_ =
      std::min(plan.SourceColumns().count + 1,
               std::max<int64_t>(16 * LongestSpan(plan.columns, filter), 512));

  auto* const row_memory = parts.Take<std::byte>(TapsBytes(plan.rows, filter));
  auto* const column_memory =
      parts.Take<std::byte>(TapsBytes(plan.columns, filter));
  auto* const in_order =
      parts.Take<int32_t>(picks_rows ? height_ * int64_t{sizeof(int32_t)} : 0);
  strip_ =
      parts.Take((strip_pixels_ + 2) * WidestPixel(channels_) * kMaxStripRows);
  blended_ = parts.Take(between_stride_ * kMaxStripRows);
  between_ = parts.Take((capacity_ + 2) * between_stride_);
  packed_ = parts.Take<std::byte>(strip_pixels_ * kMaxStripRows);
  if (parts.only_counts()) return;

  between_ += between_stride_;
  rows_ = ComputeTaps(plan.rows, filter, row_memory);
  columns_ = ComputeTaps(plan.columns, filter, column_memory);
  if (picks_rows) {
    std::iota(in_order, in_order + height_, 0);
    picks_ = std::exchange(rows_.first, in_order);
  }
}

// Whether the source's rows have the width and layout of the result's.
bool Passes::KeepsRows(const StridedImage& band) const {
  return keeps_width_ && band.column_stride == steps_.pixel &&
         (planes_ == channels_ || band.channel_stride == 1);
}

// The first row to come of those that the result after `done` others reads. A
// last tap may be past the source, so going up this may be -1.
int64_t Passes::FirstNeeded(int64_t done) const {
  return order_ == RowOrder::kUp
             ? all_rows_ - rows_.span() - rows_.first[height_ - 1 - done]
             : rows_.first[done];
}

// Announces the results that read only rows before `available`.
void Passes::Announce(int64_t available, Ready ready) {
  const int64_t before = done_;
  while (done_ < height_ && FirstNeeded(done_) + rows_.span() <= available)
    ++done_;
  if (done_ > before)
    ready(order_ == RowOrder::kUp ? height_ - done_ : before, done_ - before);
}

// Where the next strip goes.
uint8_t* Passes::MakeRoom() {
  if (arrived_ - start_ + loops_.strip_rows > capacity_) {
    const int64_t kept = std::clamp(FirstNeeded(done_), start_, arrived_);
    std::memmove(between_, between_ + (kept - start_) * between_stride_,
                 (arrived_ - kept) * between_stride_);
    start_ = kept;
  }
  return between_ + (arrived_ - start_) * between_stride_;
}

const std::byte* Passes::SourceRow(const StridedImage& band, int64_t y,
                                   int64_t channel) const {
  return band.data + (picks_ != nullptr ? picks_[y] : y) * band.row_stride +
         channel * band.channel_stride;
}

void Passes::Add(StridedImage band, Ready ready) {
  if (picks_ != nullptr) band.height = all_rows_;
  const bool keeps_rows = KeepsRows(band);
  int64_t top = 0;
  // Such a source is read where it lies, but for a result whose last tap is
  // past its end.
  if (keeps_rows && order_ == RowOrder::kWhole && picks_ == nullptr &&
      row_bytes_ >= kMaxStripRows) {
    held_ = band;
    Announce(all_rows_, ready);
    if (done_ == height_) return;
    top = start_ = arrived_ = FirstNeeded(done_);
  }
  held_ = {.data = reinterpret_cast<std::byte*>(between_),
           .channel_stride = row_bytes_,
           .row_stride = between_stride_};
  for (; top < band.height && done_ < height_; top += loops_.strip_rows) {
    const int64_t count = std::min(loops_.strip_rows, band.height - top);
    uint8_t* const room = MakeRoom();
    if (!keeps_rows) BlendStrip(band, top, room);
    for (int64_t y = 0; keeps_rows && y < count; ++y) {
      for (int64_t c = 0; c < planes_; ++c)
        std::memcpy(room + y * between_stride_ + c * row_bytes_,
                    SourceRow(band, top + y, c), row_bytes_);
    }
    arrived_ += count;
    Announce(arrived_ == all_rows_ ? arrived_ + 1 : arrived_, ready);
  }
}

void Passes::Write(int64_t first, int64_t count, std::byte* out,
                   int64_t plane_bytes) const {
  const bool goes_up = order_ == RowOrder::kUp;
  const int64_t row =
      goes_up ? all_rows_ - 1 - rows_.first[first] : rows_.first[first];
  for (int64_t c = 0; c < planes_; ++c) {
    loops_.blend_rows(
        reinterpret_cast<const uint8_t*>(held_.data) +
            (row - start_) * held_.row_stride + c * held_.channel_stride,
        goes_up ? -held_.row_stride : held_.row_stride, rows_.From(first),
        count, row_bytes_, reinterpret_cast<uint8_t*>(out) + c * plane_bytes);
  }
}

// Interleaved channels are transposed together, and planes one by one. A row
// whose pixels are far apart is first copied to contiguous memory.
void Passes::BlendStrip(const StridedImage& band, int64_t top,
                        uint8_t* out) const {
  const int64_t lanes = loops_.strip_rows, margin = WidestPixel(channels_);
  const bool spread = std::abs(band.column_stride) > margin;
  const int64_t together =
      !spread && std::abs(band.channel_stride) * (channels_ - 1) < margin
          ? channels_
          : 1;
  const ColumnSteps steps = {spread ? 1 : band.column_stride,
                             together > 1 ? band.channel_stride : 0};
  const int64_t through = (together - 1) * steps.channel;
  uint8_t* const columns = strip_ + margin * lanes;

  // A large source is in no cache, so the next strip is fetched while this one
  // is blended.
  const int64_t next_rows = std::min(lanes, band.height - top - lanes);
  Lookahead ahead = {SourceRow(band, top, 0)};
  if (next_rows > 0 && columns_.pairs > 0 && together == channels_ &&
      band.row_stride < 2 * std::abs(band.width * steps.pixel)) {
    ahead = {
        SourceRow(band, top + lanes, 0),
        next_rows * band.row_stride / (width_ * channels_ * columns_.pairs) +
            1};
  }
  for (int64_t c = 0; c < channels_; c += together) {
    std::array<const std::byte*, kMaxStripRows> starts;
    for (int64_t i = 0; i < lanes; ++i)
      starts[i] = SourceRow(band, std::min(top + i, band.height - 1), c);
    for (int64_t x = 0, end = 0; x < width_; x = end) {
      const int64_t left = columns_.first[x];
      end = std::upper_bound(columns_.first + x, columns_.first + width_,
                             left + strip_pixels_ - columns_.span()) -
            columns_.first;
      const int64_t pixels =
          std::min(columns_.first[end - 1] + columns_.span(), band.width) -
          left;
      const int64_t across = (pixels - 1) * steps.pixel,
                    lowest = std::min<int64_t>(across, 0) +
                             std::min<int64_t>(through, 0);
      std::array<const uint8_t*, kMaxStripRows> rows;
      for (int64_t i = 0; i < lanes; ++i) {
        const std::byte* row = starts[i] + left * band.column_stride;
        if (spread) {
          std::byte* const packed = packed_ + i * pixels;
          const int64_t step = band.column_stride;
          for (int64_t at = 0; at < pixels; ++at) packed[at] = row[at * step];
          row = packed;
        }
        rows[i] = reinterpret_cast<const uint8_t*>(row + lowest);
      }
      loops_.to_columns(rows.data(), std::abs(across) + std::abs(through) + 1,
                        columns);
      loops_.blend_columns(
          columns - lowest * lanes, steps, columns_.From(x), end - x, together,
          blended_ + (c * steps_.channel + x * steps_.pixel) * lanes, steps_,
          ahead);
    }
  }
  loops_.to_rows(blended_, width_ * channels_, out, between_stride_);
}

}  // namespace headrace::internal
