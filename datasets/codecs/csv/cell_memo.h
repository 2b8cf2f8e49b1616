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

// The values of cells that were seen lately. Cells that are not plain numbers
// mostly repeat: categories, true and false, NA. A text has one slot, which it
// takes from any other, so no input makes a look-up slow.
class CellMemo {
 public:
  struct Slot {
    std::string_view cell;
    const void* kind = nullptr;  // Equal cells of two kinds are unrelated.
    double value = 0;

    bool Holds(std::string_view other, const void* other_kind) const {
      return cell.data() != nullptr && kind == other_kind && cell == other;
    }
  };

  // Forgets all, and makes room for some of `cells` cells.
  void Reset(size_t cells) {
    slots_.assign(std::bit_ceil(std::min(cells, kMostSlots)), {});
  }

  Slot& SlotOf(std::string_view text, TextSpan cell, const void* kind) {
    static_assert(std::endian::native == std::endian::little);
    const uint32_t size = cell.end - cell.begin;
    uint64_t tail = 0;
    if (cell.end >= sizeof tail)
      std::memcpy(&tail, &text[cell.end - sizeof tail], sizeof tail);
    tail &= ~(UINT64_MAX >> 8 * std::min(size, 7u));
    const uint64_t key =
        (tail | size % 256) ^ reinterpret_cast<uintptr_t>(kind);
    return slots_[((key ^ key >> 32) * 0x9e3779b97f4a7c15 >> 48) &
                  (slots_.size() - 1)];
  }

 private:
  static constexpr size_t kMostSlots = 1024;

  std::vector<Slot> slots_;
};

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_CELL_MEMO_H_
