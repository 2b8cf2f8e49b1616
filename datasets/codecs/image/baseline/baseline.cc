#include "headrace/datasets/codecs/image/baseline/baseline.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>

#include "headrace/datasets/codecs/image/baseline/entropy_rows.h"
#include "headrace/datasets/codecs/image/baseline/pixel_rows.h"

namespace headrace::internal {
namespace {

// Units (JPEG's MCUs) are read a few at a time, so that their coefficients stay
// in the L1 cache beside the tables. Must be even.
constexpr int64_t kUnitsAtOnce = 8;

// Spare bytes on each side of a row, for the loops that work in whole vectors.
constexpr int64_t kRowMargin = 32;

template <class T>
absl::Status Allocate(Scratch& scratch, int64_t count, T*& out) {
  ABSL_ASSIGN_OR_RETURN(std::byte * memory,
                        scratch.Allocate(count * int64_t{sizeof(T)}));
  out = reinterpret_cast<T*>(memory);
  return absl::OkStatus();
}

// Moves forward through a scan's units. Each method returns false if the data
// is unusual, and so must be left to libjpeg.
class UnitReader {
 public:
  // `buffer` has room for the scan and kOverrunBytes.
  UnitReader(const BaselineJpeg& jpeg, const UnitLayout& layout,
             uint8_t* buffer)
      : layout_(layout),
        interval_(jpeg.restart_interval > 0 ? jpeg.restart_interval
                                            : INT64_MAX),
        unread_(jpeg.scan),
        buffer_(buffer) {}

  // Reads the coefficients of `count` units, starting at unit `first`.
  bool Read(int64_t first, int64_t count, int16_t* coefficients) {
    for (int64_t done = 0; done < count;) {
      const int64_t unit = first + done,
                    part = std::min(count - done, interval_ - unit % interval_);
      while (opened_ <= unit / interval_) {
        if (!OpenInterval()) return false;
      }
      UnitLayout rest = layout_;
      for (UnitLayout::Block& block : rest.blocks)
        block.offset += done * block.step;
      if (!ReadUnits(layout_, cursor_, unit - next_unit_, nullptr) ||
          !ReadUnits(rest, cursor_, part, coefficients))
        return false;
      next_unit_ = unit + part;
      done += part;
    }
    return true;
  }

 private:
  // Starts the next restart interval: copies its data up to the next marker,
  // without the zero that is stuffed after each 0xff.
  bool OpenInterval() {
    if (opened_ > 0) {
      const char marker[] = {'\xff',
                             static_cast<char>(0xd0 + (opened_ - 1) % 8)};
      if (!unread_.starts_with(std::string_view(marker, 2))) return false;
      unread_.remove_prefix(2);
    }
    uint8_t* out = buffer_;
    while (true) {
      const size_t at = unread_.find('\xff');
      if (at == std::string_view::npos || at + 1 == unread_.size())
        return false;
      std::memcpy(out, unread_.data(), at + 1);
      const bool stuffed = unread_[at + 1] == 0;
      out += stuffed ? at + 1 : at;
      unread_.remove_prefix(stuffed ? at + 2 : at);
      if (!stuffed) break;
    }
    // libjpeg reads several 0xff followed by a zero as data, so leave a run of
    // 0xff to it.
    if (unread_[1] == '\xff') return false;
    std::memset(out, 0, kOverrunBytes);
    cursor_ = {.data = buffer_,
               .end = static_cast<uint64_t>(out - buffer_) * 8};
    next_unit_ = opened_++ * interval_;
    return true;
  }

  const UnitLayout& layout_;
  const int64_t interval_;
  std::string_view unread_;
  uint8_t* const buffer_;
  BitCursor cursor_;
  int64_t opened_ = 0;
  int64_t next_unit_ = 0;
};

class RegionDecoder {
 public:
  RegionDecoder(const BaselineJpeg& jpeg, const Region& region)
      : jpeg_(jpeg), region_(region) {
    // Upsampling reads one more chroma sample on each side.
    const auto cover = [&jpeg](int64_t first, int64_t count, int64_t size,
                               int64_t factor, int64_t& first_unit,
                               int64_t& units) {
      first_unit = std::max<int64_t>(first - (factor - 1), 0) /
                   (jpeg.block_size * factor);
      units = (std::min(first + count + factor - 1, size) - 1) /
                  (jpeg.block_size * factor) +
              1 - first_unit;
    };
    cover(region.top, region.height, jpeg.height, jpeg.down, units_.top,
          units_.height);
    cover(region.left, region.width, jpeg.width, jpeg.across, units_.left,
          units_.width);
  }

  absl::StatusOr<std::optional<SampleView>> Decode(Scratch& scratch) {
    ABSL_RETURN_IF_ERROR(Prepare(scratch));
    uint8_t* unstuffed = nullptr;
    ABSL_RETURN_IF_ERROR(
        Allocate(scratch, std::ssize(jpeg_.scan) + kOverrunBytes, unstuffed));
    if (!FillPlanes(UnitReader(jpeg_, layout_, unstuffed))) return std::nullopt;

    uint8_t *rgb = nullptr, *chroma_rows = nullptr;
    ABSL_RETURN_IF_ERROR(Allocate(
        scratch, (region_.height * region_.width + kRowMargin) * 3, rgb));
    ABSL_RETURN_IF_ERROR(Allocate(scratch, 2 * planes_[0].stride, chroma_rows));
    const int64_t top =
                      region_.top - units_.top * jpeg_.block_size * jpeg_.down,
                  left = region_.left -
                         units_.left * jpeg_.block_size * jpeg_.across;
    for (int64_t y = 0; y < region_.height; ++y) {
      const auto chroma = [&](int c) {
        return jpeg_.channel_count == 1
                   ? nullptr
                   : ChromaRow(planes_[c], top + y,
                               chroma_rows + (c - 1) * planes_[0].stride) +
                         left;
      };
      loops_.to_rgb(planes_[0].Row(top + y) + left, chroma(1), chroma(2),
                    region_.width, rgb + y * region_.width * 3);
    }
    return SampleView::Interleaved(
        SampleSpec::Image(DType::kUInt8, 3, region_.height, region_.width), rgb,
        region_.width * 3);
  }

 private:
  // One channel's samples in the units that are decoded.
  struct ChannelRows {
    uint8_t* Row(int64_t y) const { return samples + y * stride + kRowMargin; }

    int64_t across = 1, down = 1;  // This channel's blocks in one unit.
    int block_size = 8;
    int64_t coefficients = 0;  // The offset of this channel's coefficients.
    int64_t stride = 0;
    uint8_t* samples = nullptr;
  };

  // Builds channel `c`'s table, or reuses `previous` if the channel before has
  // the same codes, as is common.
  template <class Table>
  absl::StatusOr<const Table*> TableOf(
      int c, HuffmanCodes BaselineJpeg::Channel::* codes, const Table* previous,
      Scratch& scratch) const {
    if (c > 0 && jpeg_.channels[c].*codes == jpeg_.channels[c - 1].*codes)
      return previous;
    Table* table = nullptr;
    ABSL_RETURN_IF_ERROR(Allocate(scratch, 1, table));
    return new (table) Table(jpeg_.channels[c].*codes);
  }

  absl::Status Prepare(Scratch& scratch) {
    planes_[0] = {jpeg_.across, jpeg_.down};
    const SymbolTable* dc = nullptr;
    const PairTable* ac = nullptr;
    for (int c = 0; c < jpeg_.channel_count; ++c) {
      ABSL_ASSIGN_OR_RETURN(
          dc, TableOf(c, &BaselineJpeg::Channel::dc, dc, scratch));
      ABSL_ASSIGN_OR_RETURN(
          ac, TableOf(c, &BaselineJpeg::Channel::ac, ac, scratch));
      ChannelRows& plane = planes_[c];
      plane.coefficients = layout_.count * kUnitsAtOnce * kBlockStride;
      // At a reduced scale, 4:2:0 chroma decodes to larger blocks and needs no
      // upsampling.
      plane.block_size = c > 0 && jpeg_.down == 2
                             ? std::min(2 * jpeg_.block_size, 8)
                             : jpeg_.block_size;
      plane.stride =
          units_.width * plane.across * plane.block_size + 2 * kRowMargin;
      ABSL_RETURN_IF_ERROR(Allocate(
          scratch, units_.height * plane.down * plane.block_size * plane.stride,
          plane.samples));
      for (int64_t y = 0; y < plane.down; ++y) {
        for (int64_t x = 0; x < plane.across; ++x)
          layout_.blocks[layout_.count++] = {
              dc, ac, c, BlockRow(plane, y) + x * kBlockStride,
              plane.across * kBlockStride};
      }
    }
    return absl::OkStatus();
  }

  static int64_t BlockRow(const ChannelRows& plane, int64_t y) {
    return plane.coefficients + y * kUnitsAtOnce * plane.across * kBlockStride;
  }

  bool FillPlanes(UnitReader reader) {
    alignas(64) std::array<int16_t, 6 * kUnitsAtOnce * kBlockStride>
        coefficients = {};
    const int64_t units_in_row =
        (jpeg_.width - 1) / (int64_t{jpeg_.block_size} * jpeg_.across) + 1;
    for (int64_t row = 0; row < units_.height; ++row) {
      for (int64_t column = 0; column < units_.width; column += kUnitsAtOnce) {
        const int64_t count = std::min(kUnitsAtOnce, units_.width - column);
        if (!reader.Read(
                (units_.top + row) * units_in_row + units_.left + column, count,
                coefficients.data()))
          return false;
        for (int c = 0; c < jpeg_.channel_count; ++c) {
          const ChannelRows& plane = planes_[c];
          for (int64_t y = 0; y < plane.down; ++y) {
            uint8_t* out =
                plane.Row((row * plane.down + y) * plane.block_size) +
                column * plane.across * plane.block_size;
            if (!loops_.inverse_dct(plane.block_size,
                                    &coefficients[BlockRow(plane, y)],
                                    count * plane.across,
                                    jpeg_.channels[c].steps, out, plane.stride))
              return false;
          }
        }
      }
    }
    return true;
  }

  // Row `y` of the decoded units, at full size. At the image's edges the last
  // sample repeats.
  const uint8_t* ChromaRow(const ChannelRows& plane, int64_t y,
                           uint8_t* buffer) const {
    if (plane.block_size == jpeg_.block_size * jpeg_.across)
      return plane.Row(y);
    const int64_t columns =
        std::min(units_.width * plane.block_size,
                 (jpeg_.width + 1) / 2 - units_.left * plane.block_size);
    // At 1/8 scale libjpeg repeats samples and does not filter.
    if (plane.block_size == 1) {
      for (int64_t x = 0; x < 2 * columns; ++x) buffer[x] = plane.Row(y)[x / 2];
      return buffer;
    }
    const auto extended = [&](int64_t index) {
      uint8_t* row = plane.Row(index);
      row[-1] = row[0];
      row[columns] = row[columns - 1];
      return row;
    };
    if (jpeg_.down == 1) {
      loops_.upsample(extended(y), nullptr, columns, buffer);
    } else {
      const int64_t last_row = (jpeg_.height + 1) / 2 - 1 - units_.top * 8;
      loops_.upsample(extended(y / 2),
                      extended(std::clamp<int64_t>(
                          y / 2 + (y % 2 == 0 ? -1 : 1), 0, last_row)),
                      columns, buffer);
    }
    return buffer;
  }

  const BaselineJpeg& jpeg_;
  const Region region_;
  const PixelLoops loops_ = GetPixelLoops();
  Region units_;  // The units that the region needs.
  UnitLayout layout_ = {};
  std::array<ChannelRows, 3> planes_;
};

}  // namespace

absl::StatusOr<std::optional<SampleView>> DecodeBaseline(
    const BaselineJpeg& jpeg, const Region& region, Scratch& scratch) {
  // libjpeg upsamples an image this narrow with a different filter.
  if (jpeg.across == 2 && jpeg.width <= 4) return std::nullopt;
  return RegionDecoder(jpeg, region).Decode(scratch);
}

}  // namespace headrace::internal
