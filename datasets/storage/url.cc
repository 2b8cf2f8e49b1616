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

std::vector<std::string_view> ParametersOf(std::string_view name) {
  return absl::StrSplit(SplitUrl(name).query, absl::ByAnyChar("?&"),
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
  return name == "sig" || name == "signature" || name == "awsaccesskeyid" ||
         name == "key-pair-id" || name.starts_with("x-amz-") ||
         name.starts_with("x-goog-") || name == "expires" || name == "policy" ||
         name == "st" || name == "se";
}

std::string Without(std::string_view name, bool (*drops)(std::string_view)) {
  if (!HoldsSecret(name)) return std::string(name);
  std::vector<std::string_view> parameters = ParametersOf(name);
  std::erase_if(parameters, drops);
  return absl::StrCat(Redacted(name), "?", absl::StrJoin(parameters, "&"));
}

}  // namespace

UrlParts SplitUrl(std::string_view name) {
  const size_t slashes = name.find("://");
  if (slashes >= name.find('/')) return {.path = name};
  const auto take = [&name](size_t count) {
    const std::string_view part = name.substr(0, count);
    name.remove_prefix(part.size());
    return part;
  };
  UrlParts url = {.scheme = take(slashes + 3)};
  const std::string_view authority = name.substr(0, name.find_first_of("/?#"));
  // A colon that no port follows is in a password, which may hold a slash.
  const size_t colon = authority.rfind(':');
  const bool is_cut =
      colon != name.npos && authority.find_first_of("@[") == name.npos &&
      !std::ranges::all_of(authority.substr(colon + 1), absl::ascii_isdigit);
  url.user = take((is_cut ? name : authority).rfind('@') + 1);
  url.host = take(name.find_first_of("/?#"));
  // In a bucket, "?" is a part of a key or of a pattern.
  const size_t mark = name.find('?');
  const bool has_query =
      url.scheme.starts_with("http") ||
      (url.scheme != "s3://" && name.find('=', mark) < name.find('/', mark));
  url.path = take(has_query ? mark : name.npos);
  url.query = name;
  return url;
}

bool IsUrl(std::string_view name) {
  return name.starts_with("http://") || name.starts_with("https://") ||
         name.starts_with("s3://");
}

std::string_view OriginOf(std::string_view url) {
  const UrlParts parts = SplitUrl(url);
  return url.substr(0, url.size() - parts.path.size() - parts.query.size());
}

std::string Redacted(std::string_view name) {
  const UrlParts url = SplitUrl(name);
  // Azure's abfs:// has a container in the place of a user.
  return absl::StrCat(
      url.scheme,
      IsUrl(name) || absl::StrContains(url.user, ':') ? "" : url.user, url.host,
      url.path);
}

bool HoldsSecret(std::string_view name) {
  return Redacted(name).size() + SplitUrl(name).query.size() < name.size() ||
         std::ranges::any_of(ParametersOf(name), IsSecret);
}

std::string StableName(std::string_view name) {
  return Without(name, [](std::string_view parameter) {
    return IsSecret(parameter) || IsOfTheSigning(parameter);
  });
}

std::string UnsignedName(std::string_view name) {
  return Without(name, IsOfTheSigning);
}

std::string WithEnding(std::string_view name, std::string_view ending) {
  return std::string(name).insert(name.size() - SplitUrl(name).query.size(),
                                  ending);
}

std::string UrlBelow(std::string_view folder, std::string_view file) {
  return WithEnding(
      folder,
      absl::StrCat(SplitUrl(folder).path.ends_with('/') ? "" : "/", file));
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
