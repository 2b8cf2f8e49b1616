// Look-up tables for JPEG's Huffman codes. A symbol's low four bits are the
// size of the value that follows its code. In an AC symbol, the high four count
// the zeros before that value.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_HUFFMAN_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_HUFFMAN_H_

#include <array>
#include <cstdint>

namespace headrace::internal {

// A Huffman table as the file defines it. Only a sound one makes a look-up
// table.
struct HuffmanCodes {
  // How many codes there are of each length, from 1 to 16 bits.
  const uint8_t* counts = nullptr;
  const uint8_t* symbols = nullptr;

  // Whether there is one, and libjpeg takes it.
  bool IsSound(bool is_dc) const;
  int size() const;

  bool operator==(const HuffmanCodes&) const = default;
};

inline constexpr int kLookupBits = 10;

// How far an AC symbol moves along a block's 64 coefficients.
inline constexpr unsigned kEndOfBlock = 128;
constexpr unsigned AdvanceOf(unsigned symbol) {
  return (symbol & 15) != 0 || symbol == 0xf0 ? (symbol >> 4) + 1 : kEndOfBlock;
}

// The signed value that the bits under `mask` encode. In JPEG, a leading 0 bit
// means a negative value.
constexpr int ValueOf(uint64_t bits, unsigned mask) {
  const auto raw = static_cast<int>(bits & mask), most = static_cast<int>(mask);
  return raw - (most & (2 * raw - most) >> 31);
}

// Decodes one symbol at a time.
class SymbolTable {
 public:
  struct Code {
    uint8_t length;  // 0 if there is no such code.
    uint8_t symbol;
  };

  explicit SymbolTable(const HuffmanCodes& codes);

  // The code at the top of `bits`.
  Code Find(uint64_t bits) const {
    const Code code = short_[bits >> (64 - kLookupBits)];
    if (code.length != 0) [[likely]]
      return code;
    const auto top = static_cast<int32_t>(bits >> 48);
    int length = kLookupBits + 1;
    for (int shorter = kLookupBits + 1; shorter <= 16; ++shorter)
      length += top >= ends_[shorter] ? 1 : 0;
    if (length > 16) return {};
    return {static_cast<uint8_t>(length),
            symbols_[(top >> (16 - length)) + offsets_[length]]};
  }

 private:
  friend class PairTable;

  std::array<Code, 1 << kLookupBits> short_ = {};
  // For each length: the end of its codes, widened to 16 bits, and what turns a
  // code into its symbol's index.
  std::array<int32_t, 17> ends_, offsets_;
  const uint8_t* symbols_;
};

// Decodes up to two AC symbols in one look-up, which covers the first symbol's
// code and value and the second symbol's code.
class PairTable {
 public:
  // If only one symbol fits, it is stored as the second, and the first is a
  // placeholder of value zero.
  struct alignas(8) Pair {
    uint8_t bits;  // Of both symbols, with their values.
    // 64, which is past any block, if the code is too long for the table.
    uint8_t first_advance;
    uint8_t advance;  // Of both symbols.
    int16_t first_value;
    uint16_t second_mask;
  };

  explicit PairTable(const HuffmanCodes& codes);

  const Pair& Find(uint64_t bits) const {
    return pairs_[bits >> (64 - kLookupBits)];
  }
  const SymbolTable& symbols() const { return symbols_; }

 private:
  std::array<Pair, 1 << kLookupBits> pairs_;
  SymbolTable symbols_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_HUFFMAN_H_
