#include "headrace/datasets/codecs/image/fast_jpeg/huffman.h"

#include <algorithm>
#include <numeric>

namespace headrace::internal {

int HuffmanCodes::size() const {
  return std::accumulate(counts, counts + 16, 0);
}

bool HuffmanCodes::IsSound(bool is_dc) const {
  if (counts == nullptr || size() > 256) return false;
  // No code is all ones.
  for (int length = 1, code = 0; length <= 16; ++length, code *= 2) {
    if ((code += counts[length - 1]) >= 1 << length) return false;
  }
  return !is_dc || std::all_of(symbols, symbols + size(),
                               [](uint8_t symbol) { return symbol < 16; });
}

SymbolTable::SymbolTable(const HuffmanCodes& codes) : symbols_(codes.symbols) {
  int32_t code = 0, index = 0;
  for (int length = 1; length <= 16; ++length, code *= 2) {
    offsets_[length] = index - code;
    for (int i = 0; i < codes.counts[length - 1]; ++i, ++code, ++index) {
      const int spare = kLookupBits - length;
      if (spare >= 0)
        std::fill_n(&short_[code << spare], 1 << spare,
                    Code{static_cast<uint8_t>(length), symbols_[index]});
    }
    ends_[length] = code << (16 - length);
  }
}

PairTable::PairTable(const HuffmanCodes& codes) : symbols_(codes) {
  const auto mask_of = [](unsigned symbol) {
    return static_cast<uint16_t>((1u << (symbol & 15)) - 1);
  };
  for (unsigned index = 0; index < pairs_.size(); ++index) {
    const SymbolTable::Code first = symbols_.short_[index];
    const int bits = first.length + (first.symbol & 15),
              spare = kLookupBits - bits;
    const unsigned advance = AdvanceOf(first.symbol);
    Pair& pair = pairs_[index];
    pair = {static_cast<uint8_t>(bits),
            static_cast<uint8_t>(first.length != 0 ? 1 : 64),
            static_cast<uint8_t>(advance), 0, mask_of(first.symbol)};
    if (first.length == 0 || advance == kEndOfBlock || spare <= 0) continue;

    const SymbolTable::Code second =
        symbols_.short_[(index << bits) % pairs_.size()];
    if (second.length == 0 || second.length > spare) continue;
    pair = {
        static_cast<uint8_t>(bits + second.length + (second.symbol & 15)),
        static_cast<uint8_t>(advance),
        static_cast<uint8_t>(advance + AdvanceOf(second.symbol)),
        static_cast<int16_t>(ValueOf(index >> spare, mask_of(first.symbol))),
        mask_of(second.symbol)};
  }
}

}  // namespace headrace::internal
