#include "headrace/datasets/readers/photos/shard_pattern.h"

#include <glob.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/storage/file.h"

namespace headrace::internal {
namespace {

using Names = std::vector<std::string>;

absl::Status TooMany() {
  return InvalidArgument("it names more than ", kMaxShards, " shards");
}

// What the text between two braces stands for.
absl::StatusOr<Names> Choices(std::string_view text) {
  if (absl::StrContains(text, ',')) return Names(absl::StrSplit(text, ','));
  const std::vector<std::string_view> ends = absl::StrSplit(text, "..");
  uint32_t first = 0, last = 0;
  if (ends.size() != 2 || !absl::SimpleAtoi(ends[0], &first) ||
      !absl::SimpleAtoi(ends[1], &last)) {
    return InvalidArgument(
        Quoted(text),
        " in braces is neither a range like 00..15 nor a list like a,b");
  }
  const size_t count =
      size_t{std::max(first, last)} - std::min(first, last) + 1;
  if (count > kMaxShards) return TooMany();
  const bool padded = std::ranges::any_of(ends, [](std::string_view end) {
    return end.size() > 1 && end[0] == '0';
  });
  const int width =
      padded ? static_cast<int>(std::max(ends[0].size(), ends[1].size())) : 0;
  Names numbers;
  for (size_t i = 0; i < count; ++i)
    numbers.push_back(
        absl::StrFormat("%0*d", width, first <= last ? first + i : first - i));
  return numbers;
}

absl::StatusOr<Names> ExpandBraces(std::string_view rest) {
  Names names = {""};
  for (size_t open; (open = rest.find('{')) != std::string_view::npos;) {
    const size_t close = rest.find_first_of("{}", open + 1);
    if (close == std::string_view::npos || rest[close] == '{')
      return InvalidArgument("its braces are nested or not closed");
    ABSL_ASSIGN_OR_RETURN(const Names choices,
                          Choices(rest.substr(open + 1, close - open - 1)));
    if (names.size() * choices.size() > kMaxShards) return TooMany();
    Names longer;
    for (const std::string& name : names) {
      for (const std::string& choice : choices)
        longer.push_back(absl::StrCat(name, rest.substr(0, open), choice));
    }
    names = std::move(longer);
    rest.remove_prefix(close + 1);
  }
  for (std::string& name : names) name += rest;
  return names;
}

Names Glob(const std::string& pattern) {
  glob_t found = {};
  const absl::Cleanup release = [&found] { globfree(&found); };
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

absl::StatusOr<Names> TarsIn(const std::string& folder) {
  Names paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    const auto ends_with = [&name](std::string_view suffix) {
      return absl::EndsWithIgnoreCase(name, suffix);
    };
    if (!name.starts_with('.') &&
        (ends_with(".tar") || ends_with(".tar.gz") || ends_with(".tgz")))
      paths.push_back(entry->path().string());
  }
  if (error) return FileError(folder, "list", error.value());
  return paths;
}

// A missing file stays in the list, for whoever opens it to report.
absl::StatusOr<Names> Match(const std::string& name) {
  std::error_code ignored;
  if (std::filesystem::is_directory(name, ignored)) return TarsIn(name);
  if (name.find_first_of("*?[") == std::string::npos ||
      std::filesystem::exists(name, ignored))
    return Names{name};
  return Glob(name);
}

}  // namespace

absl::StatusOr<Names> ExpandShardPattern(const std::string& pattern) {
  if (absl::StrContains(pattern, '\0'))
    return InvalidArgument(Printable(pattern),
                           ": a path cannot hold a zero byte");
  std::error_code ignored;
  const absl::StatusOr<Names> names = std::filesystem::exists(pattern, ignored)
                                          ? Names{pattern}
                                          : ExpandBraces(pattern);
  if (!names.ok()) return WithContext(names.status(), Printable(pattern));
  Names paths;
  for (const std::string& name : *names) {
    ABSL_ASSIGN_OR_RETURN(Names matches, Match(name));
    if (matches.empty())
      return absl::NotFoundError(
          absl::StrCat(Printable(name), ": found no shards"));
    std::ranges::sort(matches);  // By bytes, whatever the locale.
    paths.insert(paths.end(), matches.begin(), matches.end());
  }
  return paths;
}

}  // namespace headrace::internal
