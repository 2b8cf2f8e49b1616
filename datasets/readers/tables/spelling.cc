#include "headrace/datasets/readers/tables/spelling.h"

#include <algorithm>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace headrace {
namespace {

// For the Latin, Greek and Cyrillic letters of two bytes, in any locale.
char32_t ToLower(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  if ((within(U'À', U'Þ') && code != U'×') || within(U'Α', U'Ω') ||
      within(U'А', U'Я'))
    return code + 0x20;
  if (within(U'Ѐ', U'Џ')) return code + 0x50;
  // In these ranges each capital comes just before its small letter.
  if (within(U'Ā', U'ķ') || within(U'Ŋ', U'ŷ')) return code | 1;
  if (within(U'Ĺ', U'ň') || within(U'Ź', U'ž')) return code + code % 2;
  return code == U'ς' ? U'σ' : code;
}

// Removes the first character from `text`, which is not empty.
std::string_view TakeCharacter(std::string_view& text) {
  size_t size = 1;
  while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

// Whether `text` starts with what Unicode's composed form joins to the letter
// before: an accent, a Hangul vowel or final, or a kana's voicing mark. UTF-8
// sorts as its code points do.
bool StartsWithMark(std::string_view text) {
  return (text >= "\u0300" && text < "\u0370") ||
         (text >= "\u1160" && text < "\u1200") ||
         (text >= "\u3099" && text < "\u309b");
}

bool HasMark(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (StartsWithMark(text)) return true;
  }
  return false;
}

// Whether `other` is `text` with one character outside ASCII for each letter
// that has marks. Telling which character would take Unicode's tables.
bool SeemsComposedFrom(std::string_view other, std::string_view text) {
  while (!text.empty() && !other.empty()) {
    const std::string_view letter = TakeCharacter(text),
                           found = TakeCharacter(other);
    if (StartsWithMark(text) ? found.size() == 1 : found != letter)
      return false;
    while (StartsWithMark(text)) TakeCharacter(text);
  }
  return text.empty() && other.empty();
}

}  // namespace

std::string FoldCase(std::string_view name) {
  std::string folded = absl::StrReplaceAll(
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(name)), {{"ß", "ss"}});
  for (size_t i = 0; i + 1 < folded.size(); ++i) {
    if ((folded[i] & 0xe0) != 0xc0) continue;
    const char32_t small =
        ToLower((folded[i] & 0x1f) << 6 | (folded[i + 1] & 0x3f));
    folded[i] = static_cast<char>(0xc0 | small >> 6);
    folded[i + 1] = static_cast<char>(0x80 | (small & 0x3f));
  }
  return folded;
}

std::optional<std::pair<std::string, std::string>> FindTwins(
    absl::Span<const std::string> texts) {
  std::unordered_map<std::string, const std::string*> by_folded;
  int scans_left = 64;  // Keeps the time linear.
  for (const std::string& text : texts) {
    const auto [twin, is_new] = by_folded.emplace(FoldCase(text), &text);
    if (!is_new) return std::pair(*twin->second, text);
    if (!HasMark(text) || --scans_left < 0) continue;
    const auto composed =
        std::ranges::find_if(texts, [&](const std::string& other) {
          return SeemsComposedFrom(other, text);
        });
    if (composed != texts.end()) return std::pair(*composed, text);
  }
  return std::nullopt;
}

}  // namespace headrace
