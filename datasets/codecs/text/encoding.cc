#include "headrace/datasets/codecs/text/encoding.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

#include "headrace/datasets/codecs/sniff.h"

namespace headrace {
namespace {

void AppendUtf8(char32_t code, std::string& text) {
  char bytes[4];
  text.append(bytes, WriteUtf8(code, bytes));
}

class Utf16Decoder final : public ByteStream {
 public:
  Utf16Decoder(StreamPtr source, bool big_endian)
      : ByteStream(source->name()),
        source_(std::move(source)),
        big_endian_(big_endian) {}

 private:
  absl::StatusOr<int64_t> Produce(char* out, int64_t count) override {
    if (given_ == decoded_.size()) ABSL_RETURN_IF_ERROR(Refill());
    const size_t copied = decoded_.copy(out, count, given_);
    given_ += copied;
    return copied;
  }

  absl::Status Refill() {
    constexpr char32_t kReplacement = 0xfffd;
    char units[16 << 10];
    ABSL_ASSIGN_OR_RETURN(const int64_t got,
                          source_->Read(units, sizeof units));
    if (got % 2 != 0)
      return DataLoss(name(), ": cut off within a UTF-16 character");
    decoded_.clear();
    given_ = 0;
    for (int64_t at = 0; at < got; at += 2) {
      const char32_t unit = big_endian_ ? BigEndian({units + at, 2})
                                        : LittleEndian({units + at, 2});
      const bool is_high = (unit & 0xfc00) == 0xd800,
                 is_low = (unit & 0xfc00) == 0xdc00;
      if (high_ != 0 && is_low) {
        AppendUtf8(0x10000 + ((high_ & 0x3ff) << 10 | (unit & 0x3ff)),
                   decoded_);
      } else {
        if (high_ != 0 || is_low) AppendUtf8(kReplacement, decoded_);
        if (!is_high && !is_low) AppendUtf8(unit, decoded_);
      }
      high_ = is_high ? unit : 0;
    }
    return absl::OkStatus();
  }

  const StreamPtr source_;
  const bool big_endian_;
  char32_t high_ = 0;  // The first half of a surrogate pair.
  std::string decoded_;
  size_t given_ = 0;
};

}  // namespace

char* WriteUtf8(char32_t code, char* out) {
  const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  constexpr uint8_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
  *out++ = static_cast<char>(kLeads[more] | code >> 6 * more);
  for (int i = more; i-- > 0;)
    *out++ = static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
  return out;
}

bool IsUtf8(std::string_view text) {
  int owed = 0;
  for (const uint8_t byte : text) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (owed > 0) || byte == 0xc0 || byte == 0xc1 ||
        byte > 0xf4)
      return false;
    owed = ones == 1 ? owed - 1 : std::max(ones - 1, 0);
  }
  return owed == 0;
}

std::string Windows1252ToUtf8(std::string_view text) {
  // It differs from Latin-1 only from 0x80 to 0x9f.
  constexpr char16_t kOwn[] = {
      0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
      0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008d, 0x017d, 0x008f,
      0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
      0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178};
  std::string result;
  for (const uint8_t byte : text)
    AppendUtf8(byte >= 0x80 && byte < 0xa0 ? kOwn[byte - 0x80] : byte, result);
  return result;
}

Encoding DetectEncoding(std::string_view head) {
  if (head.starts_with("\xef\xbb\xbf")) return Encoding::kUtf8;
  if (head.starts_with("\xff\xfe")) return Encoding::kUtf16Le;
  if (head.starts_with("\xfe\xff")) return Encoding::kUtf16Be;

  // In a table most characters are ASCII, so in UTF-16 every other byte is
  // zero.
  const size_t units = std::min<size_t>(head.size(), kSniffBytes) / 2;
  size_t zeros[2] = {};
  for (size_t at = 0; at < 2 * units; ++at) zeros[at % 2] += head[at] == '\0';
  if (zeros[1] > units / 2 && zeros[0] <= units / 16) return Encoding::kUtf16Le;
  if (zeros[0] > units / 2 && zeros[1] <= units / 16) return Encoding::kUtf16Be;

  // `head` may end within a character.
  const size_t last_line = head.find_last_of("\r\n");
  return IsUtf8(head.substr(0, last_line)) ? Encoding::kUtf8
                                           : Encoding::kWindows1252;
}

StreamPtr Utf16Stream(StreamPtr source, Encoding encoding) {
  return std::make_unique<Utf16Decoder>(std::move(source),
                                        encoding == Encoding::kUtf16Be);
}

}  // namespace headrace
