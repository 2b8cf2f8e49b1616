#include "headrace/datasets/codecs/image/fast_jpeg/baseline.h"

#include <algorithm>
#include <new>

#include "headrace/datasets/codecs/image/fast_jpeg/entropy_rows.h"

namespace headrace::internal {
namespace {

// Units are read a few at a time, so that their coefficients stay in the L1
// cache beside the tables. Must be even.
constexpr int64_t kUnitsAtOnce = 8;

// Moves forward through a scan's units. Each method returns false if the data
// is unusual.
class UnitReader {
 public:
  // `buffer` has room for the scan and kOverrunBytes.
  UnitReader(const BaselineScan& scan, const UnitLayout& layout,
             EntryPoints& entries, uint8_t* buffer)
      : layout_(layout),
        entries_(entries),
        interval_(scan.restart_interval > 0 ? scan.restart_interval
                                            : INT64_MAX),
        unread_(scan.data),
        buffer_(buffer) {}

  // Reads the coefficients of `count` units, starting at unit `first`.
  bool Read(int64_t first, int64_t count, int16_t* coefficients) {
    for (int64_t done = 0; done < count;) {
      const int64_t unit = first + done,
                    part = std::min(count - done, interval_ - unit % interval_);
      UnitLayout rest = layout_;
      for (UnitLayout::Block& block : rest.blocks)
        block.offset += done * block.step;
      if (!SkipTo(unit) ||
          !ReadUnits(rest, cursor_, unit, part, coefficients, entries_))
        return false;
      next_unit_ = unit + part;
      done += part;
    }
    return true;
  }

 private:
  bool SkipTo(int64_t unit) {
    while (opened_ <= unit / interval_) {
      if (!OpenInterval()) return false;
    }
    if (unit == next_unit_) return true;
    const int64_t near = entries_.Jump(cursor_, next_unit_, unit);
    return ReadUnits(layout_, cursor_, near, unit - near, nullptr, entries_);
  }

  bool OpenInterval() {
    if (opened_ > 0) {
      const char marker[] = {'\xff',
                             static_cast<char>(0xd0 + (opened_ - 1) % 8)};
      if (!unread_.starts_with(std::string_view(marker, 2))) return false;
      unread_.remove_prefix(2);
    }
    const std::optional<BitCursor> cursor = Unstuff(unread_, buffer_);
    cursor_ = cursor.value_or(BitCursor());
    next_unit_ = opened_++ * interval_;
    return cursor.has_value() &&
           (interval_ != INT64_MAX || unread_.starts_with("\xff\xd9"));
  }

  const UnitLayout& layout_;
  EntryPoints& entries_;
  const int64_t interval_;
  std::string_view unread_;
  uint8_t* const buffer_;
  BitCursor cursor_;
  int64_t opened_ = 0;
  int64_t next_unit_ = 0;
};

// Builds channel `c`'s table, or leaves that of the channel before if it has
// the same codes, as is common.
template <class Table>
absl::Status MakeTable(const std::array<HuffmanCodes, 3>& codes, int c,
                       Scratch& scratch, Table*& table) {
  if (c > 0 && codes[c] == codes[c - 1]) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(AllocateArray(scratch, 1, table));
  new (table) Table(codes[c]);
  return absl::OkStatus();
}

// Where a channel's row of blocks starts, among the coefficients of
// kUnitsAtOnce units.
int64_t BlockRow(const JpegFrame& jpeg, int c, int64_t y) {
  return (c == 0 ? y * jpeg.across : jpeg.across * jpeg.down + c - 1) *
         kUnitsAtOnce * kBlockStride;
}

absl::StatusOr<UnitLayout> LayoutOf(const JpegFrame& jpeg,
                                    const BaselineScan& scan,
                                    Scratch& scratch) {
  UnitLayout layout = {};
  SymbolTable* dc = nullptr;
  PairTable* ac = nullptr;
  for (int c = 0; c < jpeg.channel_count; ++c) {
    ABSL_RETURN_IF_ERROR(MakeTable(scan.dc, c, scratch, dc));
    ABSL_RETURN_IF_ERROR(MakeTable(scan.ac, c, scratch, ac));
    for (int64_t y = 0; y < jpeg.BlocksDown(c); ++y) {
      for (int64_t x = 0; x < jpeg.BlocksAcross(c); ++x)
        layout.blocks[layout.count++] = {
            dc, ac, c, BlockRow(jpeg, c, y) + x * kBlockStride,
            jpeg.BlocksAcross(c) * kBlockStride};
    }
  }
  return layout;
}

bool FillPlanes(const JpegFrame& jpeg, UnitReader reader,
                const Planes& planes) {
  alignas(64) std::array<int16_t, 6 * kUnitsAtOnce * kBlockStride>
      coefficients = {};
  const Region& units = planes.units();
  for (int64_t row = 0; row < units.height; ++row) {
    const int64_t first = (units.top + row) * jpeg.UnitsAcross() + units.left;
    for (int64_t column = 0; column < units.width; column += kUnitsAtOnce) {
      const int64_t count = std::min(kUnitsAtOnce, units.width - column);
      if (!reader.Read(first + column, count, coefficients.data()))
        return false;
      for (int c = 0; c < jpeg.channel_count; ++c) {
        const int across = jpeg.BlocksAcross(c), down = jpeg.BlocksDown(c);
        for (int y = 0; y < down; ++y) {
          if (!planes.Fill(c, row * down + y, column * across, count * across,
                           &coefficients[BlockRow(jpeg, c, y)]))
            return false;
        }
      }
    }
  }
  return true;
}

}  // namespace

bool BaselineScan::HasSoundCodes(int channels) const {
  for (int c = 0; c < channels; ++c) {
    if (!dc[c].IsSound(/*is_dc=*/true) || !ac[c].IsSound(/*is_dc=*/false))
      return false;
  }
  return true;
}

absl::StatusOr<std::optional<SampleView>> DecodeBaseline(
    const JpegFrame& jpeg, const BaselineScan& scan, const Region& region,
    EntryPoints* entries, Scratch& scratch) {
  if (!scan.HasSoundCodes(jpeg.channel_count)) return std::nullopt;
  Planes planes(jpeg, region);
  ABSL_RETURN_IF_ERROR(planes.Allocate(scratch));
  ABSL_ASSIGN_OR_RETURN(const UnitLayout layout, LayoutOf(jpeg, scan, scratch));
  uint8_t* unstuffed = nullptr;
  ABSL_RETURN_IF_ERROR(
      AllocateArray(scratch, std::ssize(scan.data) + kOverrunBytes, unstuffed));
  EntryPoints none;
  if (!FillPlanes(jpeg,
                  UnitReader(scan, layout, entries != nullptr ? *entries : none,
                             unstuffed),
                  planes))
    return std::nullopt;
  return planes.ToRgb(scratch);
}

}  // namespace headrace::internal
