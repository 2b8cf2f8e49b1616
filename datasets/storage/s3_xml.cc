#include "headrace/datasets/storage/s3_xml.h"

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

// What "&NAME;" stands for, or nothing.
std::string Entity(std::string_view name) {
  constexpr std::pair<std::string_view, const char*> kNamed[] = {
      {"amp", "&"}, {"lt", "<"}, {"gt", ">"}, {"quot", "\""}, {"apos", "'"}};
  for (const auto& [known, meaning] : kNamed) {
    if (name == known) return meaning;
  }
  uint32_t code = 0;
  std::string utf8;
  const bool is_number =
      absl::ConsumePrefix(&name, "#x")
          ? absl::SimpleHexAtoi(name, &code)
          : absl::ConsumePrefix(&name, "#") && absl::SimpleAtoi(name, &code);
  return is_number && absl::CUnescape(absl::StrFormat("\\U%08x", code), &utf8)
             ? utf8
             : "";
}

// The text up to the next tag. It is empty if an entity is unknown.
std::string LeadingText(std::string_view xml) {
  xml = xml.substr(0, xml.find('<'));
  std::string text;
  for (size_t start; (start = xml.find('&')) != xml.npos;) {
    const size_t end = xml.find(';', start);
    const std::string meaning = Entity(xml.substr(start + 1, end - start - 1));
    if (end == xml.npos || meaning.empty()) return "";
    absl::StrAppend(&text, xml.substr(0, start), meaning);
    xml.remove_prefix(end + 1);
  }
  return text.append(xml);
}

}  // namespace

std::string XmlText(std::string_view xml, std::string_view tag) {
  const size_t start = xml.find(absl::StrCat("<", tag, ">"));
  return start == xml.npos ? ""
                           : LeadingText(xml.substr(start + tag.size() + 2));
}

absl::StatusOr<ListingPage> ParseListing(std::string_view xml) {
  const absl::Status unsound =
      absl::UnavailableError("the reply is no whole listing of a bucket");
  ListingPage page;
  if (absl::StrContainsIgnoreCase(XmlText(xml, "IsTruncated"), "true")) {
    page.next_token = XmlText(xml, "NextContinuationToken");
    if (page.next_token.empty()) return unsound;
  }
  if (!absl::StrContains(xml, "</ListBucket")) return unsound;
  const bool is_encoded = XmlText(xml, "EncodingType") == "url";
  for (const std::string_view tag : {"<Key>", "<CommonPrefixes>"}) {
    for (size_t at = 0; (at = xml.find(tag, at)) != xml.npos;) {
      at += tag.size();
      const std::string key = tag == "<Key>"
                                  ? LeadingText(xml.substr(at))
                                  : XmlText(xml.substr(at), "Prefix");
      if (key.empty()) return unsound;
      page.keys.push_back(is_encoded ? UrlDecoded(key) : key);
    }
  }
  return page;
}

}  // namespace headrace::internal
