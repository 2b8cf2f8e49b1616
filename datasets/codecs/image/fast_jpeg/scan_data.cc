#include "headrace/datasets/codecs/image/fast_jpeg/scan_data.h"

#include <algorithm>
#include <cstring>

#include "headrace/datasets/codecs/image/fast_jpeg/stuffing_rows.h"

namespace headrace::internal {

std::optional<ScanData> ScanData::Parse(std::string_view data,
                                        bool has_restarts) {
  constexpr uint8_t kFirstRestart = 0xd0, kEndOfImage = 0xd9;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(data.data());
  ScanData scan;
  uint64_t kept = 0;
  for (size_t at = 0; at + 1 < data.size();) {
    const size_t stop = std::min<size_t>(
        scan.pieces_.back().offset + kPieceBytes, data.size() - 1);
    if (at >= stop) {
      scan.pieces_.push_back({at, 8 * kept});
      continue;
    }
    const PlainRun run = FindMarker(bytes + at, stop - at);
    at += run.bytes;
    kept += run.bytes - run.stuffed;
    if (at >= stop) continue;
    scan.bounds_.push_back(8 * kept);
    const uint8_t code = bytes[at + 1];
    if (has_restarts && code == kFirstRestart + (scan.bounds_.size() - 2) % 8) {
      at += 2;
      continue;
    }
    // libjpeg reads several 0xff and a zero as data, so such a run is left to
    // it.
    if (code == 0xff || (code & ~7) == kFirstRestart) break;
    scan.data_ = data.substr(0, at);
    scan.ends_image_ = code == kEndOfImage;
    return scan;
  }
  return std::nullopt;
}

bool ScanData::Enter(int64_t interval, BitCursor& cursor) const {
  if (interval + 1 >= std::ssize(bounds_)) return false;
  cursor.position = bounds_[interval];
  cursor.end = bounds_[interval + 1];
  cursor.dc = {};
  return true;
}

void ScanData::Load(BitCursor& cursor, uint8_t* buffer) const {
  const auto next =
      std::ranges::upper_bound(pieces_, cursor.position, {}, &Piece::base);
  const Piece& piece = *std::prev(next);
  const std::string_view bytes =
      data_.substr(piece.offset, kPieceBytes + kOverlapBytes);
  std::memset(Unstuff(reinterpret_cast<const uint8_t*>(bytes.data()),
                      bytes.size(), buffer),
              0, kOverrunBytes);
  cursor.data = buffer;
  cursor.base = piece.base;
  cursor.limit = next == pieces_.end() ? UINT64_MAX : next->base;
}

BitCursor ScanData::LoadAll(uint8_t* buffer) const {
  std::memset(Unstuff(reinterpret_cast<const uint8_t*>(data_.data()),
                      data_.size(), buffer),
              0, kOverrunBytes);
  return {.data = buffer, .limit = UINT64_MAX, .end = bits()};
}

}  // namespace headrace::internal
