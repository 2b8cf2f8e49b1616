#include "headrace/datasets/codecs/pickle/pickle_text.h"

#include <cstdint>
#include <string>

#include "absl/strings/numbers.h"
#include "headrace/datasets/codecs/text/encoding.h"

namespace headrace {
namespace {

bool TakeHex(std::string_view& text, size_t digits, uint32_t& value) {
  if (text.size() < digits ||
      !absl::SimpleHexAtoi(text.substr(0, digits), &value))
    return false;
  text.remove_prefix(digits);
  return true;
}

uint8_t TakeByte(std::string_view& text) {
  const uint8_t byte = text[0];
  text.remove_prefix(1);
  return byte;
}

}  // namespace

char* DecodePickledString(std::string_view text, char* out) {
  if (text.size() < 2 || text.front() != text.back()) return nullptr;
  text = text.substr(1, text.size() - 2);
  while (!text.empty()) {
    uint32_t byte = TakeByte(text);
    if (byte == '\\') {
      if (text.empty()) return nullptr;
      const char name = TakeByte(text);
      byte = name == 'n'   ? '\n'
             : name == 'r' ? '\r'
             : name == 't' ? '\t'
                           : name;
      if (name == 'x' && !TakeHex(text, 2, byte)) return nullptr;
    }
    *out++ = static_cast<char>(byte);
  }
  return out;
}

char* DecodePickledUnicode(std::string_view text, char* out) {
  std::u32string codes;
  while (!text.empty()) {
    uint32_t code = TakeByte(text);
    if (code == '\\' && (text.starts_with('u') || text.starts_with('U'))) {
      const size_t digits = TakeByte(text) == 'u' ? 4 : 8;
      if (!TakeHex(text, digits, code)) return nullptr;
    }
    codes += code;
  }
  const absl::StatusOr<std::string> utf8 =
      ToUtf8({reinterpret_cast<const char*>(codes.data()), 4 * codes.size()},
             "UCS-4LE");
  return utf8.ok() ? out + utf8->copy(out, utf8->size()) : nullptr;
}

char* EncodeLatin1(std::string_view text, char* out) {
  while (!text.empty()) {
    uint8_t byte = TakeByte(text);
    if (byte >= 0x80) {
      if ((byte & 0xfe) != 0xc2 || text.empty()) return nullptr;
      byte = byte << 6 | (TakeByte(text) & 0x3f);
    }
    *out++ = static_cast<char>(byte);
  }
  return out;
}

}  // namespace headrace
