#include "headrace/datasets/codecs/image/fast_jpeg/progressive.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "headrace/datasets/codecs/image/fast_jpeg/scan_data.h"
#include "headrace/datasets/codecs/image/fast_jpeg/scans.h"

namespace headrace::internal {
namespace {

// One channel's blocks, as far down as they are read. All sizes count blocks.
struct Blocks {
  absl::Status Allocate(const JpegFrame& jpeg, int c, const Region& units,
                        Scratch& scratch) {
    const int64_t across = jpeg.BlocksAcross(c), down = jpeg.BlocksDown(c);
    kept = {units.top * down, units.left * across, units.height * down,
            units.width * across};
    columns =
        c == 0 ? (jpeg.width - 1) / jpeg.block_size + 1 : jpeg.UnitsAcross();
    rows = std::min(
        c == 0 ? (jpeg.height - 1) / jpeg.block_size + 1 : jpeg.UnitsDown(),
        kept.top + kept.height);
    ABSL_RETURN_IF_ERROR(AllocateArray(scratch, rows * columns, nonzero));
    std::fill_n(nonzero, rows * columns, 0);
    const int64_t count =
        kept.height * (kept.width + Planes::kSpareBlocks) * kBlockStride;
    ABSL_RETURN_IF_ERROR(AllocateArray(scratch, count, coefficients));
    std::fill_n(coefficients, count, 0);
    return absl::OkStatus();
  }

  // Null if it is not kept.
  int16_t* At(int64_t y, int64_t x) const {
    if (y < kept.top || x < kept.left || x >= kept.left + kept.width)
      return nullptr;
    return coefficients +
           ((y - kept.top) * (kept.width + Planes::kSpareBlocks) + x -
            kept.left) *
               kBlockStride;
  }

  Region kept;
  int64_t rows = 0, columns = 0;  // In a scan of this channel alone, which does
                                  // not fill up the last units.
  uint64_t* nonzero = nullptr;
  int16_t* coefficients = nullptr;
};

bool ReadAc(const ProgressiveScan& scan, const BitCursor& cursor,
            const Blocks& blocks) {
  const SymbolTable table(scan.codes[0]);
  BandReader reader = {scan.band, table, cursor};
  const int64_t left = blocks.kept.left,
                right = std::min(left + blocks.kept.width, blocks.columns);
  for (int64_t y = 0; y < blocks.rows; ++y) {
    uint64_t* const nonzero = blocks.nonzero + y * blocks.columns;
    if (!ReadBand(reader, left, nonzero, nullptr) ||
        !ReadBand(reader, right - left, nonzero + left, blocks.At(y, left)) ||
        !ReadBand(reader, blocks.columns - right, nonzero + right, nullptr))
      return false;
  }
  return true;
}

bool ReadDc(const JpegFrame& jpeg, const ProgressiveScan& scan,
            BitCursor cursor, const std::array<Blocks, 3>& channels,
            int64_t unit_rows) {
  std::array<std::optional<SymbolTable>, 3> tables;
  for (int i = 0; i < scan.channel_count && !scan.band.refines; ++i)
    tables[i].emplace(scan.codes[i]);
  const auto read = [&](int i, int64_t y, int64_t x) {
    const uint64_t window = BitsAt(cursor.data, cursor.position);
    const std::optional<SymbolTable>& table = tables[i];
    const Symbol symbol = table ? ReadSymbol(*table, window)
                                : Symbol{0, 1, static_cast<int>(window >> 63)};
    cursor.dc[i] = (table ? cursor.dc[i] : 0) + symbol.value;
    if (int16_t* const block = channels[scan.channels[i]].At(y, x))
      *block = static_cast<int16_t>(*block | cursor.dc[i] << scan.band.shift);
    cursor.position += symbol.bits;
    return symbol.bits != 0 && cursor.position <= cursor.end;
  };
  const bool is_alone = scan.channel_count == 1;
  const Blocks& first = channels[scan.channels[0]];
  const int64_t rows = is_alone ? first.rows : unit_rows,
                columns = is_alone ? first.columns : jpeg.UnitsAcross();
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      for (int i = 0; i < scan.channel_count; ++i) {
        const int across = is_alone ? 1 : jpeg.BlocksAcross(scan.channels[i]),
                  down = is_alone ? 1 : jpeg.BlocksDown(scan.channels[i]);
        for (int y = 0; y < down; ++y) {
          for (int x = 0; x < across; ++x) {
            if (!read(i, row * down + y, column * across + x)) return false;
          }
        }
      }
    }
  }
  return true;
}

class ProgressiveBands final : public Bands {
 public:
  ProgressiveBands(const JpegFrame& jpeg, const Region& region,
                   const std::array<Blocks, 3>& channels)
      : jpeg_(jpeg), region_(region), channels_(channels) {}

  int64_t WorkBytes() const override {
    return Planes(jpeg_, region_).WorkBytes();
  }

  // Reading zeroes the coefficients, so it happens once.
  bool Read(int64_t first, int64_t count, std::byte* work,
            const BandSink& sink) override {
    Planes planes(jpeg_,
                  {region_.top + first, region_.left, count, region_.width});
    const auto fill = [&](int64_t row) {
      for (int c = 0; c < jpeg_.channel_count; ++c) {
        const Blocks& blocks = channels_[c];
        const int64_t down = jpeg_.BlocksDown(c);
        for (int64_t y = row * down; y < (row + 1) * down; ++y) {
          if (!planes.Fill(
                  c, y, 0, blocks.kept.width,
                  blocks.At(planes.units().top * down + y, blocks.kept.left)))
            return false;
        }
      }
      return true;
    };
    return planes.Run(work, fill, sink);
  }

 private:
  const JpegFrame jpeg_;
  const Region region_;
  const std::array<Blocks, 3> channels_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Bands>> OpenProgressive(const JpegFrame& jpeg,
                                                       std::string_view file,
                                                       const Region& region,
                                                       Scratch& scratch) {
  const std::optional<std::vector<ProgressiveScan>> scans =
      FindScans(jpeg, file);
  if (!scans) return nullptr;
  const Region units = Planes(jpeg, region).units();
  std::array<Blocks, 3> channels;
  for (int c = 0; c < jpeg.channel_count; ++c)
    ABSL_RETURN_IF_ERROR(channels[c].Allocate(jpeg, c, units, scratch));
  uint8_t* unstuffed = nullptr;
  ABSL_RETURN_IF_ERROR(
      AllocateArray(scratch, std::ssize(file) + kOverrunBytes, unstuffed));
  for (const ProgressiveScan& scan : *scans) {
    const std::optional<ScanData> data =
        ScanData::Parse(scan.data, /*has_restarts=*/false);
    if (!data) return nullptr;
    const BitCursor cursor = data->LoadAll(unstuffed);
    if (!(scan.band.first == 0
              ? ReadDc(jpeg, scan, cursor, channels, units.top + units.height)
              : ReadAc(scan, cursor, channels[scan.channels[0]])))
      return nullptr;
  }
  return std::make_unique<ProgressiveBands>(jpeg, region, channels);
}

}  // namespace headrace::internal
