#include "headrace/datasets/storage/url.h"

#include <algorithm>
#include <cstdint>

#include <vector>
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace headrace {
namespace {

// In an s3:// name, "?" is part of a key or of a pattern.
size_t QueryStart(std::string_view name) {
  const bool may_have_one = IsUrl(name) && !name.starts_with("s3://");
  return std::min(may_have_one ? name.find('?') : name.size(), name.size());
}

std::vector<std::string_view> ParametersOf(std::string_view name) {
  return absl::StrSplit(name.substr(QueryStart(name)), absl::ByAnyChar("?&"),
                        absl::SkipEmpty());
}

std::string NameOf(std::string_view parameter) {
  return absl::AsciiStrToLower(parameter.substr(0, parameter.find('=')));
}

bool IsSecret(std::string_view parameter) {
  constexpr std::string_view kSigns[] = {
      "signature", "token", "key", "credential", "secret", "auth", "password"};
  const std::string name = NameOf(parameter);
  return name == "sig" ||
         std::ranges::any_of(kSigns, [&name](std::string_view sign) {
           return absl::StrContains(name, sign);
         });
}

// What changes when AWS, Google or Azure signs a URL anew.
bool IsOfTheSigning(std::string_view parameter) {
  const std::string name = NameOf(parameter);
  return IsSecret(parameter) || name.starts_with("x-amz-") ||
         name.starts_with("x-goog-") || name == "expires" || name == "policy" ||
         name == "st" || name == "se";
}

}  // namespace

bool IsUrl(std::string_view name) {
  return name.starts_with("http://") || name.starts_with("https://") ||
         name.starts_with("s3://");
}

std::string_view OriginOf(std::string_view url) {
  return url.substr(0, url.find_first_of("/?#", url.find("://") + 3));
}

std::string Redacted(std::string_view name) {
  if (!IsUrl(name)) return std::string(name);
  name = name.substr(0, QueryStart(name));
  const size_t host = name.find("://") + 3, at = OriginOf(name).rfind('@');
  return absl::StrCat(
      name.substr(0, host),
      name.substr(at == std::string_view::npos ? host : at + 1));
}

bool HoldsSecret(std::string_view name) {
  return IsUrl(name) && (absl::StrContains(OriginOf(name), '@') ||
                         std::ranges::any_of(ParametersOf(name), IsSecret));
}

std::string LastingName(std::string_view name) {
  if (!HoldsSecret(name)) return std::string(name);
  std::vector<std::string_view> parameters = ParametersOf(name);
  std::erase_if(parameters, IsOfTheSigning);
  return absl::StrCat(Redacted(name), "?", absl::StrJoin(parameters, "&"));
}

std::string WithEnding(std::string_view name, std::string_view ending) {
  return std::string(name).insert(QueryStart(name), ending);
}

std::string UrlEncoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char letter : text) {
    if (absl::ascii_isalnum(letter) || absl::StrContains("-._~", letter) ||
        absl::StrContains(kept, letter)) {
      encoded += letter;
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", static_cast<uint8_t>(letter));
    }
  }
  return encoded;
}

std::string UrlDecoded(std::string_view text) {
  std::string decoded, byte;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() &&
        absl::HexStringToBytes(text.substr(i + 1, 2), &byte)) {
      decoded += byte;
      i += 2;
    } else {
      decoded += text[i] == '+' ? ' ' : text[i];
    }
  }
  return decoded;
}

}  // namespace headrace
