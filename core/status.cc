#include "headrace/core/status.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_format.h"

namespace headrace {
namespace {

// The length of the printable UTF-8 character that starts `text`, or 0.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  // The lowest code point allowed for each length. Anything lower is an
  // overlong encoding or a C1 control.
  constexpr char32_t kLowest[] = {0, 0, 0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kLowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

std::string_view PayloadName(internal::Mistake mistake) {
  constexpr std::string_view kNames[] = {"headrace/type", "headrace/axis",
                                         "headrace/field", "headrace/storage"};
  return kNames[static_cast<int>(mistake)];
}

}  // namespace

absl::Status internal::Marked(absl::Status status, Mistake mistake) {
  status.SetPayload(PayloadName(mistake), absl::Cord());
  return status;
}

bool internal::IsMarked(const absl::Status& status, Mistake mistake) {
  return status.GetPayload(PayloadName(mistake)).has_value();
}

absl::Status WithContext(const absl::Status& status, std::string_view context) {
  if (status.ok()) return status;
  absl::Status result(status.code(),
                      absl::StrCat(context, ": ", status.message()));
  status.ForEachPayload([&](std::string_view url, const auto& payload) {
    result.SetPayload(url, payload);
  });
  return result;
}

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = PrintableLength(text);
    if (length == 0) {
      absl::StrAppendFormat(&result, "\\x%02x",
                            static_cast<unsigned char>(text[0]));
    }
    result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kLongest = 80;
  return absl::StrCat("'", Printable(text.substr(0, kLongest)),
                      text.size() > kLongest ? "...'" : "'");
}

}  // namespace headrace
