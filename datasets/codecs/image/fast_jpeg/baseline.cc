#include "headrace/datasets/codecs/image/fast_jpeg/baseline.h"

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "headrace/datasets/codecs/image/fast_jpeg/unit_reader.h"

namespace headrace::internal {
namespace {

// Units are read a few at a time, so that their coefficients stay in the L1
// cache beside the tables. Must be a multiple of 4.
constexpr int64_t kUnitsAtOnce = 8;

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

class BaselineBands final : public Bands {
 public:
  BaselineBands(const JpegFrame& jpeg, UnitScan scan, const Region& region,
                const EntryPointSlot& slot)
      : jpeg_(jpeg), scan_(std::move(scan)), region_(region), slot_(slot) {
    if (slot.store != nullptr && (region.top > 0 || region.width < jpeg.width))
      entries_ = slot.store->Take(slot.index, slot.file, units());
  }
  BaselineBands(const BaselineBands&) = delete;
  BaselineBands& operator=(const BaselineBands&) = delete;
  ~BaselineBands() override {
    if (entries_ != nullptr) slot_.store->Put(slot_.index, std::move(entries_));
  }

  bool can_share() const override { return true; }

  void Prepare(const ThreadShare& share, int64_t last_start) override {
    is_shared_ = true;
    const int64_t unit = FirstUnit(Planes(jpeg_, Rows(last_start, 1)), 0);
    BitCursor cursor = {.end = scan_.data.bits()};
    if (scan_.interval < units() ||
        known().Jump(cursor, 0, unit) >= unit - jpeg_.UnitsAcross())
      return;
    // Where that unit lies is a guess. A reader skips whatever it falls short
    // by.
    places_ = FindPlaces(scan_, scan_.data.bits() / units() * unit, share);
  }

  int64_t WorkBytes() const override {
    return ScanData::kBufferBytes + Planes(jpeg_, region_).WorkBytes();
  }

  bool Read(int64_t first, int64_t count, std::byte* work,
            const BandSink& sink) override {
    Planes planes(jpeg_, Rows(first, count));
    EntryPoints unnoted;
    UnitReader reader(scan_, reinterpret_cast<uint8_t*>(work), known(),
                      entries_ == nullptr || is_shared_ ? unnoted : *entries_);
    const auto after = std::ranges::upper_bound(places_, FirstUnit(planes, 0),
                                                {}, &UnitPlace::unit);
    if (after != places_.begin()) reader.MoveTo(*std::prev(after));
    alignas(64) std::array<int16_t, 6 * kUnitsAtOnce * kBlockStride>
        coefficients = {};
    return planes.Run(
        work + ScanData::kBufferBytes,
        [&](int64_t row) {
          return FillRow(reader, planes, row, coefficients.data());
        },
        sink);
  }

 private:
  int64_t units() const { return jpeg_.UnitsAcross() * jpeg_.UnitsDown(); }
  const EntryPoints& known() const {
    return entries_ == nullptr ? none_ : *entries_;
  }
  Region Rows(int64_t first, int64_t count) const {
    return {region_.top + first, region_.left, count, region_.width};
  }
  int64_t FirstUnit(const Planes& planes, int64_t row) const {
    return (planes.units().top + row) * jpeg_.UnitsAcross() +
           planes.units().left;
  }

  bool FillRow(UnitReader& reader, const Planes& planes, int64_t row,
               int16_t* coefficients) const {
    const int64_t first = FirstUnit(planes, row), width = planes.units().width;
    for (int64_t column = 0; column < width; column += kUnitsAtOnce) {
      const int64_t count = std::min(kUnitsAtOnce, width - column);
      if (!reader.Read(first + column, count, coefficients)) return false;
      for (int c = 0; c < jpeg_.channel_count; ++c) {
        const int across = jpeg_.BlocksAcross(c), down = jpeg_.BlocksDown(c);
        for (int y = 0; y < down; ++y) {
          if (!planes.Fill(c, row * down + y, column * across, count * across,
                           coefficients + BlockRow(jpeg_, c, y)))
            return false;
        }
      }
    }
    return true;
  }

  const JpegFrame jpeg_;
  const UnitScan scan_;
  const Region region_;
  const EntryPointSlot slot_;
  const EntryPoints none_;
  std::unique_ptr<EntryPoints> entries_;
  bool is_shared_ = false;
  std::vector<UnitPlace> places_;
};

}  // namespace

bool BaselineScan::HasSoundCodes(int channels) const {
  for (int c = 0; c < channels; ++c) {
    if (!dc[c].IsSound(/*is_dc=*/true) || !ac[c].IsSound(/*is_dc=*/false))
      return false;
  }
  return true;
}

absl::StatusOr<std::unique_ptr<Bands>> OpenBaseline(const JpegFrame& jpeg,
                                                    const BaselineScan& scan,
                                                    const Region& region,
                                                    const EntryPointSlot& slot,
                                                    Scratch& scratch) {
  if (!scan.HasSoundCodes(jpeg.channel_count)) return nullptr;
  const bool has_restarts = scan.restart_interval > 0;
  std::optional<ScanData> data = ScanData::Parse(scan.data, has_restarts);
  if (!data || !data->ends_image()) return nullptr;
  ABSL_ASSIGN_OR_RETURN(const UnitLayout layout, LayoutOf(jpeg, scan, scratch));
  return std::make_unique<BaselineBands>(
      jpeg,
      UnitScan{*std::move(data), layout,
               has_restarts ? scan.restart_interval : INT64_MAX},
      region, slot);
}

}  // namespace headrace::internal
