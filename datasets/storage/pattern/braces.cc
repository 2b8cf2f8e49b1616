#include "headrace/datasets/storage/pattern/braces.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

using Names = std::vector<std::string>;

absl::Status TooMany() {
  return InvalidArgument("it names more than ", kMaxNames, " files");
}

// "08..15", "0..100..10" or "a..f".
absl::StatusOr<Names> ExpandRange(std::string_view text) {
  const std::vector<std::string_view> parts = absl::StrSplit(text, "..");
  const auto is_letter = [](std::string_view end) {
    return end.size() == 1 && absl::ascii_isalpha(end[0]);
  };
  const bool letters =
      parts.size() >= 2 && is_letter(parts[0]) && is_letter(parts[1]);
  uint32_t first = letters ? static_cast<uint8_t>(parts[0][0]) : 0;
  uint32_t last = letters ? static_cast<uint8_t>(parts[1][0]) : 0, step = 1;
  if (parts.size() < 2 || parts.size() > 3 ||
      !(letters || (absl::SimpleAtoi(parts[0], &first) &&
                    absl::SimpleAtoi(parts[1], &last))) ||
      (parts.size() == 3 &&
       !absl::SimpleAtoi(absl::StripPrefix(parts[2], "-"), &step))) {
    return InvalidArgument(
        Quoted(text),
        " in braces is neither a range like 00..15 nor a list like a,b");
  }
  step = std::max(step, 1u);
  const size_t count =
      (size_t{std::max(first, last)} - std::min(first, last)) / step + 1;
  if (count > kMaxNames) return TooMany();
  const auto is_padded = [](std::string_view end) {
    return end.size() > 1 && end[0] == '0';
  };
  const int width =
      is_padded(parts[0]) || is_padded(parts[1])
          ? static_cast<int>(std::max(parts[0].size(), parts[1].size()))
          : 0;
  Names items;
  for (size_t i = 0; i < count; ++i) {
    const size_t item = first <= last ? first + i * step : first - i * step;
    items.push_back(letters ? std::string(1, static_cast<char>(item))
                            : absl::StrFormat("%0*d", width, item));
  }
  return items;
}

absl::StatusOr<Names> ExpandAtDepth(std::string_view rest, int depth);

// What the braces at the start of `rest` stand for. Moves `rest` past them.
absl::StatusOr<Names> TakeChoices(std::string_view& rest, int depth) {
  constexpr int kDeepest = 8;
  if (depth > kDeepest)
    return InvalidArgument("its braces are nested too deeply");
  std::vector<std::string_view> items;
  size_t at = 0, start = 1;
  for (int open = 1; open > 0;) {
    if (++at == rest.size())
      return InvalidArgument("its braces are not closed");
    open += (rest[at] == '{') - (rest[at] == '}');
    if (open > (rest[at] == ',' ? 1 : 0)) continue;
    items.push_back(rest.substr(start, at - start));
    start = at + 1;
  }
  rest.remove_prefix(start);
  if (items.size() == 1) return ExpandRange(items[0]);
  Names choices;
  for (const std::string_view item : items) {
    ABSL_ASSIGN_OR_RETURN(Names inner, ExpandAtDepth(item, depth + 1));
    std::ranges::move(inner, std::back_inserter(choices));
    if (choices.size() > kMaxNames) return TooMany();
  }
  return choices;
}

absl::StatusOr<Names> ExpandAtDepth(std::string_view rest, int depth) {
  Names names = {""};
  for (size_t open; (open = rest.find('{')) != std::string_view::npos;) {
    const std::string_view before = rest.substr(0, open);
    rest.remove_prefix(open);
    ABSL_ASSIGN_OR_RETURN(const Names choices, TakeChoices(rest, depth));
    if (names.size() * choices.size() > kMaxNames) return TooMany();
    Names longer;
    for (const std::string& name : names) {
      for (const std::string& choice : choices)
        longer.push_back(absl::StrCat(name, before, choice));
    }
    names = std::move(longer);
  }
  for (std::string& name : names) name += rest;
  return names;
}

}  // namespace

absl::StatusOr<Names> ExpandBraces(const std::string& pattern) {
  const absl::StatusOr<Names> names =
      absl::StrContains(pattern, '\0')
          ? InvalidArgument("a path cannot hold a zero byte")
      : Exists(pattern) ? Names{pattern}
                        : ExpandAtDepth(pattern, 0);
  return names.ok() ? names
                    : WithContext(names.status(), Printable(Redacted(pattern)));
}

}  // namespace headrace::internal
