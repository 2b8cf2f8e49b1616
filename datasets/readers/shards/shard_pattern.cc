#include "headrace/datasets/readers/shards/shard_pattern.h"

#include <cstdlib>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/readers/shards/shard_index.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/pattern/braces.h"
#include "headrace/datasets/storage/pattern/glob.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

using Names = std::vector<std::string>;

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

bool IsTarName(std::string_view path) {
  return absl::EndsWithIgnoreCase(path, ".tar") ||
         absl::EndsWithIgnoreCase(path, ".tar.gz") ||
         absl::EndsWithIgnoreCase(path, ".tgz");
}

absl::StatusOr<Names> FindShards(const std::string& name,
                                 const Storage& storage) {
  // Asking a bucket whether each of many shards is a folder would be slow.
  if (IsUrl(name) && IsTarName(name) && !HasWildcard(name)) return Names{name};
  ABSL_ASSIGN_OR_RETURN(FoundFiles found,
                        FindFiles(name, /*recursive=*/false, storage));
  Names shards;
  for (auto& [path, match] : found.files) {
    if (IsTarName(path) ||
        (match == Glob::Match::kWhole && !path.ends_with(kIndexEnding)))
      shards.push_back(std::move(path));
  }
  if (!shards.empty()) return shards;
  return absl::NotFoundError(
      absl::StrCat(Printable(Redacted(name)), ": found no shards"));
}

}  // namespace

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
    ABSL_ASSIGN_OR_RETURN(const Names names, ExpandBraces(part));
    for (const std::string& name : names) {
      ABSL_ASSIGN_OR_RETURN(const Names shards, FindShards(name, storage));
      paths.insert(paths.end(), shards.begin(), shards.end());
    }
    if (paths.size() > kMaxNames)
      return InvalidArgument(Printable(Redacted(part)), ": it names more than ",
                             kMaxNames, " files");
  }
  return paths;
}

}  // namespace headrace::internal
