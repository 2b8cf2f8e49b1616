#include "headrace/datasets/storage/aws_config.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace headrace::internal {
namespace {

using absl::StripAsciiWhitespace;

std::string ConfigName(std::string_view name) {
  if (name == "default") return "profile default";
  const size_t space = name.find_first_of(" \t");
  if (space == name.npos) return std::string(name);
  return absl::StrCat(
      name.substr(0, space), " ",
      absl::StrReplaceAll(StripAsciiWhitespace(name.substr(space)),
                          {{"\"", ""}, {"'", ""}}));
}

}  // namespace

absl::StatusOr<std::map<std::string, AwsSection>> ParseAwsFile(
    std::string_view text, bool is_config) {
  std::map<std::string, AwsSection> sections;
  std::vector<std::string> order;
  std::string name, key;
  size_t key_indent = 0, number = 0;
  for (const std::string_view whole : absl::StrSplit(text, '\n')) {
    ++number;
    const std::string_view line = StripAsciiWhitespace(whole);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    const size_t indent = line.data() - whole.data(), close = line.rfind(']');
    const bool is_nested = !key.empty() && indent > key_indent;
    const size_t split = line.find_first_of(is_nested ? "=" : "=:");
    bool is_sound = !name.empty() && split != line.npos && split != 0;
    if (!is_nested && line[0] == '[' && close != line.npos && close > 1) {
      order.push_back(name = line.substr(1, close - 1));
      key.clear();
      is_sound = sections.try_emplace(name).second || name == "DEFAULT";
    } else if (is_sound) {
      const std::string_view left = StripAsciiWhitespace(line.substr(0, split)),
                             right =
                                 StripAsciiWhitespace(line.substr(split + 1));
      AwsSection& section = sections[name];
      if (is_nested) {
        is_sound = section[key].empty();
        section[absl::StrCat(key, ".", left)] = right;
      } else {
        key_indent = indent;
        is_sound =
            section.emplace(key = absl::AsciiStrToLower(left), right).second;
      }
    }
    if (!is_sound)
      return InvalidArgument("line ", number,
                             ": expected a new [section], or in one a new `key "
                             "= value` that is indented as the others are");
  }
  // [DEFAULT] serves every section. A later spelling of a name replaces an
  // earlier one.
  std::map<std::string, AwsSection> named;
  for (const std::string& each : order) {
    AwsSection& section = named[is_config ? ConfigName(each) : each] =
        sections[each];
    section.merge(AwsSection(sections["DEFAULT"]));
  }
  return named;
}

}  // namespace headrace::internal
