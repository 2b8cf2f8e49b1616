#include "headrace/datasets/codecs/image/fast_jpeg/planes.h"

#include <algorithm>
#include <utility>

namespace headrace::internal {

Planes::Planes(const JpegFrame& jpeg, const Region& region)
    : jpeg_(jpeg), region_(region) {
  // Upsampling reads one more chroma sample on each side.
  const auto cover = [&jpeg](int64_t first, int64_t count, int64_t size,
                             int64_t factor, int64_t& first_unit,
                             int64_t& units) {
    first_unit =
        std::max<int64_t>(first - (factor - 1), 0) / (jpeg.block_size * factor);
    units = (std::min(first + count + factor - 1, size) - 1) /
                (jpeg.block_size * factor) +
            1 - first_unit;
  };
  cover(region.top, region.height, jpeg.height, jpeg.down, units_.top,
        units_.height);
  cover(region.left, region.width, jpeg.width, jpeg.across, units_.left,
        units_.width);
  for (int c = 0; c < jpeg_.channel_count; ++c) {
    ChannelRows& plane = planes_[c];
    // At a reduced scale, 4:2:0 chroma decodes to larger blocks and needs no
    // upsampling.
    plane.block_size = c > 0 && jpeg_.down == 2
                           ? std::min(2 * jpeg_.block_size, 8)
                           : jpeg_.block_size;
    plane.rows = 2 * int64_t{jpeg_.BlocksDown(c)} * plane.block_size;
    plane.stride =
        ((units_.width * jpeg_.BlocksAcross(c) * plane.block_size + 63) & ~63) +
        2 * kRowMargin;
    // Each chroma plane comes after a row for its upsampled samples.
    plane.offset = work_bytes_ + (c > 0 ? planes_[0].stride : 0);
    work_bytes_ = plane.offset + plane.rows * plane.stride;
  }
}

bool Planes::Fill(int channel, int64_t row, int64_t column, int64_t count,
                  int16_t* blocks) const {
  const ChannelRows& plane = planes_[channel];
  return loops_.inverse_dct(
      plane.block_size, blocks, count, jpeg_.steps[channel],
      Row(plane, row * plane.block_size) + column * plane.block_size,
      plane.stride);
}

bool Planes::Run(std::byte* work, absl::FunctionRef<bool(int64_t)> fill,
                 const BandSink& sink) {
  work_ = reinterpret_cast<uint8_t*>(work);
  const int64_t unit_height = int64_t{jpeg_.block_size} * jpeg_.down,
                left = region_.left -
                       units_.left * jpeg_.block_size * jpeg_.across;
  int64_t y = region_.top - units_.top * unit_height, held = 0;
  const int64_t end = y + region_.height;
  for (int64_t row = 0; row < units_.height; ++row) {
    if (!fill(row)) return false;
    // A unit's last row may need chroma from the next.
    const int64_t ready =
        row + 1 == units_.height
            ? end
            : std::min(end, (row + 1) * unit_height - (jpeg_.down - 1));
    for (; y < ready; ++y) {
      const auto chroma = [&](int c) {
        return jpeg_.channel_count == 1 ? nullptr : ChromaRow(c, y) + left;
      };
      loops_.to_rgb(Row(planes_[0], y) + left, chroma(1), chroma(2),
                    region_.width, sink.rows + held * region_.width * 3);
      if (++held == sink.height || y + 1 == end)
        sink.take(std::exchange(held, 0));
    }
  }
  return true;
}

// Row `y` of the decoded units, at full size. At the image's edges the last
// sample repeats.
const uint8_t* Planes::ChromaRow(int channel, int64_t y) const {
  const ChannelRows& plane = planes_[channel];
  uint8_t* const buffer = work_ + plane.offset - planes_[0].stride;
  if (plane.block_size == jpeg_.block_size * jpeg_.across) return Row(plane, y);
  const int64_t columns =
      std::min(units_.width * plane.block_size,
               (jpeg_.width + 1) / 2 - units_.left * plane.block_size);
  // At 1/8 scale libjpeg repeats samples and does not filter.
  if (plane.block_size == 1) {
    for (int64_t x = 0; x < 2 * columns; ++x) buffer[x] = Row(plane, y)[x / 2];
    return buffer;
  }
  const auto extended = [&](int64_t index) {
    uint8_t* row = Row(plane, index);
    row[-1] = row[0];
    row[columns] = row[columns - 1];
    return row;
  };
  if (jpeg_.down == 1) {
    loops_.upsample(extended(y), nullptr, columns, buffer);
  } else {
    const int64_t last_row = (jpeg_.height + 1) / 2 - 1 - units_.top * 8;
    loops_.upsample(extended(y / 2),
                    extended(std::clamp<int64_t>(y / 2 + (y % 2 == 0 ? -1 : 1),
                                                 0, last_row)),
                    columns, buffer);
  }
  return buffer;
}

}  // namespace headrace::internal
