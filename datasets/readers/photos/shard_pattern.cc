#include "headrace/datasets/readers/photos/shard_pattern.h"

#include <glob.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include <fnmatch.h>
#include <iterator>
#include <utility>
#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/readers/photos/shard_index.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

using Names = std::vector<std::string>;

absl::Status TooMany() {
  return InvalidArgument("it names more than ", kMaxShards, " shards");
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
  if (count > kMaxShards) return TooMany();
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

absl::StatusOr<Names> ExpandBraces(std::string_view rest, int depth);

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
    ABSL_ASSIGN_OR_RETURN(Names inner, ExpandBraces(item, depth + 1));
    std::ranges::move(inner, std::back_inserter(choices));
    if (choices.size() > kMaxShards) return TooMany();
  }
  return choices;
}

absl::StatusOr<Names> ExpandBraces(std::string_view rest, int depth) {
  Names names = {""};
  for (size_t open; (open = rest.find('{')) != std::string_view::npos;) {
    const std::string_view before = rest.substr(0, open);
    rest.remove_prefix(open);
    ABSL_ASSIGN_OR_RETURN(const Names choices, TakeChoices(rest, depth));
    if (names.size() * choices.size() > kMaxShards) return TooMany();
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

absl::StatusOr<std::string> WithVariables(std::string_view rest) {
  std::string text;
  for (size_t open; (open = rest.find("${")) != std::string_view::npos;) {
    const size_t close = rest.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string name =
        absl::StrCat("WDS_", rest.substr(open + 2, close - open - 2));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr)
      return InvalidArgument("the variable ", Quoted(name), " is not set");
    absl::StrAppend(&text, rest.substr(0, open), value);
    rest.remove_prefix(close + 1);
  }
  return text.append(rest);
}

absl::StatusOr<std::string> LocalPath(std::string_view part) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, WithVariables(part));
  part = text;
  if (absl::ConsumePrefix(&part, "file://localhost") ||
      absl::ConsumePrefix(&part, "file://") ||
      absl::ConsumePrefix(&part, "file:"))
    return std::string(part);
  if (IsUrl(part)) return text;
  // Not quoted, because it may hold a secret.
  if (part.starts_with("pipe:") || part.find("://") < part.find('/'))
    return InvalidArgument(
        "shards are read at random, so they must be files or http, https or s3 "
        "URLs, not commands");
  return ExpandHome(part);
}

Names Glob(const std::string& pattern) {
  glob_t found = {};
  const absl::Cleanup release = [&found] { globfree(&found); };
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

bool IsTarName(std::string_view path) {
  const auto ends_with = [path](std::string_view suffix) {
    return absl::EndsWithIgnoreCase(path, suffix);
  };
  return !IsLitter(path.substr(path.rfind('/') + 1)) &&
         (ends_with(".tar") || ends_with(".tar.gz") || ends_with(".tgz"));
}

absl::StatusOr<Names> TarsIn(const std::string& folder) {
  Names paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (IsTarName(entry->path().native()))
      paths.push_back(entry->path().string());
  }
  if (error) return FileError(folder, "list", error.value());
  return paths;
}

// A missing file stays in the list, for whoever opens it to report.
absl::StatusOr<Names> Match(const std::string& name, const Storage& storage) {
  std::error_code ignored;
  if (std::filesystem::is_directory(name, ignored)) return TarsIn(name);
  const bool is_bucket = name.starts_with("s3://"),
             is_folder =
                 is_bucket && (name.ends_with('/') || OriginOf(name) == name);
  const bool is_glob = name.find_first_of("*?[") != std::string::npos &&
                       (is_bucket || !IsUrl(name));
  if (!is_folder && (!is_glob || Exists(name))) return Names{name};
  ABSL_ASSIGN_OR_RETURN(Names found,
                        is_bucket ? MatchInBucket(name, storage) : Glob(name));
  std::erase_if(found, [is_folder](const std::string& each) {
    return is_folder ? !IsTarName(each) : each.ends_with(kIndexEnding);
  });
  return found;
}

}  // namespace

absl::StatusOr<Names> MatchInBucket(const std::string& glob,
                                    const Storage& storage) {
  const std::string whole = glob + (glob.ends_with('/')      ? "*"
                                    : OriginOf(glob) == glob ? "/*"
                                                             : "");
  ABSL_ASSIGN_OR_RETURN(
      Names names, storage.List(whole.substr(0, whole.find_first_of("*?["))));
  std::erase_if(names, [&whole](const std::string& name) {
    return fnmatch(whole.c_str(), name.c_str(), FNM_PATHNAME | FNM_PERIOD) != 0;
  });
  return names;
}

absl::StatusOr<Names> SplitShardPattern(const std::string& pattern) {
  if (std::string whole = ExpandHome(pattern); Exists(whole))
    return Names{std::move(whole)};
  Names parts;
  for (const std::string_view part : absl::StrSplit(pattern, kShardSeparator)) {
    ABSL_ASSIGN_OR_RETURN(parts.emplace_back(), LocalPath(part));
  }
  return parts;
}

absl::StatusOr<Names> ExpandShardPattern(const std::string& pattern,
                                         const Storage& storage) {
  ABSL_ASSIGN_OR_RETURN(const Names parts, SplitShardPattern(pattern));
  Names paths;
  for (const std::string& part : parts) {
    if (absl::StrContains(part, '\0'))
      return InvalidArgument(Printable(Redacted(part)),
                             ": a path cannot hold a zero byte");
    const absl::StatusOr<Names> names =
        Exists(part) ? Names{part} : ExpandBraces(part, 0);
    if (!names.ok())
      return WithContext(names.status(), Printable(Redacted(part)));
    for (const std::string& name : *names) {
      ABSL_ASSIGN_OR_RETURN(Names matches, Match(name, storage));
      if (matches.empty())
        return absl::NotFoundError(
            absl::StrCat(Printable(name), ": found no shards"));
      std::ranges::sort(matches);  // By bytes, whatever the locale.
      paths.insert(paths.end(), matches.begin(), matches.end());
    }
    if (paths.size() > kMaxShards)
      return WithContext(TooMany(), Printable(Redacted(part)));
  }
  return paths;
}

}  // namespace headrace::internal
