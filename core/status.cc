#include "headrace/core/status.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

namespace headrace {
namespace {

// The length of the UTF-8 character that starts `text`, or 0 if none does.
size_t CharacterLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  // The lowest code point allowed for each length. Anything lower is an
  // overlong encoding.
  constexpr char32_t kLowest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kLowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

// Any name in a message may be a URL, or a path that was made of one, so this
// works on free text. It drops what stands between ":/" and a host, and a query
// that follows a URL or has a signature.
std::string WithoutSecrets(std::string_view whole) {
  std::string text(whole);
  for (size_t at = 0; (at = text.find(":/", at)) != text.npos;) {
    at = std::min(text.find_first_not_of(":/", at), text.size());
    const size_t slash = text.find('/', at), colon = text.find(':', at);
    const bool has_password =
        colon < slash && text[colon + 1] != ' ' &&
        text.find_first_not_of("0123456789", colon + 1) < slash;
    const size_t end = text.find('@', at);
    if (end < slash || (has_password && end != text.npos))
      text.erase(at, text.rfind('@', text.find('/', end)) + 1 - at);
  }
  for (size_t at = 0; (at = text.find('?', at)) != text.npos; ++at) {
    const std::string query =
        absl::AsciiStrToLower(text.substr(at, text.find(' ', at) - at));
    const auto has = [&query](const char* part) {
      return absl::StrContains(query, part);
    };
    if (has("sig=") || has("signature=") || has("token=") ||
        (has("=") && text.find(":/") < at))
      text.erase(at, query.find_last_not_of("'\":,;)") + 1);
  }
  return text;
}

// The same, but 0 for a control character. UTF-8 sorts as its code points do.
size_t PrintableLength(std::string_view text) {
  const bool is_control = text < " " || (text >= "\x7f" && text < "\u00a0");
  return is_control ? 0 : CharacterLength(text);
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

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const size_t length = CharacterLength(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string Printable(std::string_view text) {
  // Most names hold no secret, and some are made for every sample.
  std::string shown, result;
  if (absl::StrContains(text, '?') || absl::StrContains(text, '@'))
    text = shown = WithoutSecrets(text);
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
  const std::string shown = WithoutSecrets(text);
  return absl::StrCat("'", Printable(shown.substr(0, kLongest)),
                      shown.size() > kLongest ? "...'" : "'");
}

}  // namespace headrace
