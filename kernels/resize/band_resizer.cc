#include "headrace/kernels/resize/band_resizer.h"

#include <algorithm>
#include <cstdlib>

namespace headrace::internal {
namespace {

StridedImage Mirrored(StridedImage image) {
  image.data += (image.width - 1) * image.column_stride;
  image.column_stride = -image.column_stride;
  return image;
}

}  // namespace

int64_t BandResizer::ScratchBytes(const ResizePlan& plan, RowOrder order) {
  BandResizer resizer(plan, order, nullptr, {});
  resizer.Start(/*is_interleaved=*/false);
  return resizer.parts_.used();
}

BandResizer::BandResizer(const ResizePlan& plan, RowOrder order,
                         std::byte* scratch, const Output& out)
    : plan_(plan), order_(order), out_(out), parts_(scratch) {}

void BandResizer::Start(bool is_interleaved) {
  if (!plan_.StartsVertically()) {
    first_.emplace(plan_, order_, out_.channels_last, parts_);
    return;
  }
  const int64_t channels = plan_.channels, height = plan_.rows.window.count,
                width = plan_.SourceColumns().count;
  ResizePlan vertical = plan_, horizontal = plan_;
  vertical.columns = ResizeAxis::Whole(width, width);
  horizontal.rows = ResizeAxis::Whole(height, height);
  // In the source's own layout, the first pass transposes nothing.
  first_.emplace(vertical, order_, is_interleaved, parts_);
  second_.emplace(horizontal,
                  order_ == RowOrder::kUp ? order_ : RowOrder::kDown,
                  out_.channels_last, parts_);
  gathered_ = parts_.Take<std::byte>(channels * BandRows() * width);
  strip_ = {.channels = channels,
            .width = width,
            .channel_stride = is_interleaved ? 1 : BandRows() * width,
            .row_stride = first_->row_bytes(),
            .column_stride = is_interleaved ? channels : 1};
}

void BandResizer::Finish(const Passes& passes, int64_t first,
                         int64_t count) const {
  passes.Write(first, count, out_.data + first * passes.row_bytes(),
               out_.plane_bytes);
}

// Rows that go up fill the strip from its end.
void BandResizer::PassOn(int64_t first, int64_t count, bool is_mirrored) {
  const bool goes_up = order_ == RowOrder::kUp;
  const int64_t rows = BandRows();
  while (count > 0) {
    const int64_t held = strip_.height, part = std::min(count, rows - held);
    count -= part;
    first_->Write(
        goes_up ? first + count : first, part,
        gathered_ + (goes_up ? rows - held - part : held) * strip_.row_stride,
        strip_.channel_stride);
    if (!goes_up) first += part;
    strip_.height += part;
    passed_on_ += part;
    if (strip_.height < rows && passed_on_ < plan_.rows.window.count) return;
    StridedImage band = strip_;
    band.data = gathered_ + (goes_up ? (rows - 1) * strip_.row_stride : 0);
    if (goes_up) band.row_stride = -band.row_stride;
    second_->Add(is_mirrored ? Mirrored(band) : band,
                 [this](int64_t at, int64_t n) { Finish(*second_, at, n); });
    strip_.height = 0;
  }
}

void BandResizer::Add(const StridedImage& band) {
  if (!first_)
    Start(band.channel_stride == 1 &&
          std::abs(band.column_stride) == band.channels);
  if (!second_) {
    first_->Add(band,
                [this](int64_t at, int64_t n) { Finish(*first_, at, n); });
    return;
  }
  // A flip waits for the horizontal pass, where it costs nothing.
  const bool is_mirrored = band.column_stride < 0;
  first_->Add(is_mirrored ? Mirrored(band) : band,
              [&](int64_t at, int64_t n) { PassOn(at, n, is_mirrored); });
}

}  // namespace headrace::internal
