#ifndef HEADRACE_DATASETS_CODECS_CSV_CELL_MEMO_H_
#define HEADRACE_DATASETS_CODECS_CSV_CELL_MEMO_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "headrace/datasets/codecs/csv/records.h"

namespace headrace::csv {

// A cache of the parsed values of recent cells. Cells that are not plain
// numbers mostly repeat: categories, true and false, NA. Each text hashes to
// two slots, and evicts another text if both are full, so no input makes a
// look-up slow.
class CellMemo {
 public:
  struct Slot {
    std::string_view cell;
    // Part of the key: equal texts of different kinds have separate entries.
    const void* kind = nullptr;
    uint64_t tail = 0;  // The cell's last seven bytes and its size.
    double value = 0;
  };

  struct Found {
    Slot& slot;  // Where the cell is, or is to be kept.
    bool holds;
    uint64_t tail;
  };

  // Empties the cache, and sizes it for `cells` cells, up to kMostSlots.
  void Reset(size_t cells) {
    slots_.assign(std::bit_ceil(std::clamp<size_t>(cells, 2, kMostSlots)), {});
  }

  Found Find(std::string_view text, TextSpan cell, const void* kind) {
    static_assert(std::endian::native == std::endian::little);
    const uint32_t size = cell.end - cell.begin;
    uint64_t tail = 0;
    const bool has_tail = cell.end >= sizeof tail;
    if (has_tail)
      std::memcpy(&tail, &text[cell.end - sizeof tail], sizeof tail);
    tail &= ~(UINT64_MAX >> 8 * std::min(size, 7u));
    // The low byte encodes the size, and is never 0: a tail of 0 marks an empty
    // slot.
    tail |= has_tail ? std::min(size, 253u) + 1 : 255;
    const auto holds = [&](const Slot& slot) {
      return slot.tail == tail && slot.kind == kind &&
             ((has_tail && size <= 7) || slot.cell == At(text, cell));
    };
    const uint64_t key = tail ^ reinterpret_cast<uintptr_t>(kind);
    const size_t index =
        ((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 48) & (slots_.size() - 1);
    Slot &first = slots_[index], &second = slots_[index ^ 1];
    if (holds(first)) return {first, true, tail};
    if (holds(second)) return {second, true, tail};
    return {first.tail == 0 ? first : second, false, tail};
  }

 private:
  static constexpr size_t kMostSlots = 1024;

  std::vector<Slot> slots_;
};

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_CELL_MEMO_H_
