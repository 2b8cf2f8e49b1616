#include "headrace/datasets/codecs/image/fast_jpeg/scans.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "headrace/datasets/codecs/byte_order.h"

namespace headrace::internal {
namespace {

constexpr uint32_t kTables = 0xffc4, kEndOfImage = 0xffd9,
                   kStartOfScan = 0xffda;
constexpr size_t kMostScans = 100;

class ScanFinder {
 public:
  explicit ScanFinder(const JpegFrame& jpeg) : jpeg_(jpeg) {
    for (auto& channel : missing_bits_) channel.fill(kAll);
  }

  bool ReadTables(std::string_view segment) {
    while (segment.size() > 16) {
      const auto* const bytes =
          reinterpret_cast<const uint8_t*>(segment.data());
      const HuffmanCodes codes = {bytes + 1, bytes + 17};
      if ((bytes[0] & ~0x13) != 0 ||
          codes.size() > std::min<int64_t>(std::ssize(segment) - 17, 256))
        return false;
      tables_[bytes[0] >> 4][bytes[0] & 3] = codes;
      segment.remove_prefix(17 + codes.size());
    }
    return segment.empty();
  }

  bool ReadScanHeader(std::string_view segment, ProgressiveScan& scan) {
    const auto byte = [segment](int at) {
      return static_cast<int>(ByteAt(segment, at));
    };
    const int count = scan.channel_count = byte(0),
              before = byte(2 * count + 3) >> 4;
    const Band band = scan.band = {byte(2 * count + 1), byte(2 * count + 2),
                                   byte(2 * count + 3) & 15, before != 0};
    const bool is_dc = band.first == 0;
    if (count < 1 || count > (is_dc ? jpeg_.channel_count : 1) ||
        std::ssize(segment) != 2 * count + 4 || band.first > band.last ||
        band.last > (is_dc ? 0 : 63) || band.shift > 13 ||
        (band.refines && before != band.shift + 1))
      return false;
    for (int i = 0, c = 0; i < count; ++i, ++c) {
      while (c < jpeg_.channel_count && jpeg_.ids[c] != byte(1 + 2 * i)) ++c;
      const int table = is_dc ? byte(2 + 2 * i) >> 4 : byte(2 + 2 * i) & 15;
      if (c == jpeg_.channel_count || table > 3) return false;
      scan.channels[i] = c;
      scan.codes[i] = tables_[is_dc ? 0 : 1][table];
      if (!(is_dc && band.refines) && !scan.codes[i].IsSound(is_dc))
        return false;
      if (is_dc && !band.refines && MayOverflow(scan.codes[i])) return false;
      for (int k = band.first; k <= band.last; ++k) {
        if (std::exchange(missing_bits_[c][k], band.shift) !=
            (band.refines ? before : kAll))
          return false;
      }
    }
    return true;
  }

  bool IsComplete() const {
    return std::all_of(missing_bits_.begin(),
                       missing_bits_.begin() + jpeg_.channel_count,
                       [](const auto& channel) {
                         return std::ranges::count(channel, 0) == 64;
                       });
  }

 private:
  static constexpr int kAll = -1;

  // That is libjpeg's one error in a scan's data. Rows below a region are not
  // read, so it is ruled out here.
  bool MayOverflow(const HuffmanCodes& dc) const {
    const int64_t blocks =
        jpeg_.UnitsAcross() * jpeg_.UnitsDown() * jpeg_.across * jpeg_.down;
    return std::any_of(
        dc.symbols, dc.symbols + dc.size(),
        [blocks](uint8_t size) { return blocks << size > INT32_MAX; });
  }

  const JpegFrame& jpeg_;
  std::array<std::array<HuffmanCodes, 4>, 2> tables_;
  std::array<std::array<int, 64>, 3> missing_bits_;
};

}  // namespace

std::optional<std::vector<ProgressiveScan>> FindScans(const JpegFrame& jpeg,
                                                      std::string_view file) {
  ScanFinder finder(jpeg);
  std::vector<ProgressiveScan> scans;
  for (size_t at = 2; scans.size() <= kMostScans;) {
    const uint32_t marker = BigEndianAt(file, at, 2),
                   length = BigEndianAt(file, at + 2, 2);
    if (marker == kEndOfImage && finder.IsComplete()) return scans;
    const bool has_segment = (marker >= 0xffc0 && marker < 0xffd0) ||
                             (marker >= kStartOfScan && marker < 0xffff);
    if (!has_segment || length < 2 || at + 2 + length > file.size()) break;
    const std::string_view segment = file.substr(at + 4, length - 2);
    at += 2 + length;
    if (marker != kStartOfScan) {
      if (marker == kTables ? finder.ReadTables(segment) : scans.empty())
        continue;
      break;
    }
    if (!finder.ReadScanHeader(segment, scans.emplace_back())) break;
    const size_t start = at;
    while ((at = file.find('\xff', at)) != std::string_view::npos &&
           ByteAt(file, at + 1) == 0)
      ++at;
    if (at == std::string_view::npos) break;
    scans.back().data = file.substr(start, at + 2 - start);
  }
  return std::nullopt;
}

}  // namespace headrace::internal
