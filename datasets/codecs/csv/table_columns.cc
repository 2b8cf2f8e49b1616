#include "headrace/datasets/codecs/csv/table_columns.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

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

// The same text for all letter cases of a UTF-8 name.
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

}  // namespace

TableColumns::TableColumns(const csv::TableFile& file)
    : file_(file), repeated_(file.layout().names.size()) {
  std::unordered_map<std::string, int64_t> repeats;
  for (const std::string& name : file.layout().names) {
    const std::string stem = name.empty() ? absl::StrCat(size()) : name;
    std::string label = stem;
    while (!by_label_.try_emplace(label, size()).second) {
      repeated_[by_label_[stem]] = true;
      label = absl::StrCat(stem, ".", ++repeats[stem]);
    }
    by_folded_label_.emplace(FoldCase(label), size());
    labels_.push_back(std::move(label));
  }
}

absl::StatusOr<int64_t> TableColumns::FindLabel(
    const std::string& label) const {
  if (const auto exact = by_label_.find(label); exact != by_label_.end())
    return exact->second;
  const auto [first, last] = by_folded_label_.equal_range(FoldCase(label));
  if (std::distance(first, last) == 1) return first->second;
  if (const auto garbled = std::ranges::find_if_not(labels_, IsUtf8);
      garbled != labels_.end() &&
      !std::ranges::all_of(label, absl::ascii_isascii))
    return DataLoss("no column is named ", Quoted(label), ", and ",
                    file_.WrongEncoding(*garbled));
  constexpr size_t kMostListed = 30;
  return InvalidArgument(
      first == last ? "no column is" : "several columns are", " named ",
      Quoted(label), "; the columns are ",
      absl::StrJoin(absl::MakeSpan(labels_).subspan(0, kMostListed), ", ",
                    [](std::string* out, const std::string& name) {
                      *out += Quoted(name);
                    }),
      labels_.size() > kMostListed ? ", ..." : "");
}

absl::Status TableColumns::Add(const Column& column,
                               std::vector<int64_t>& found) const {
  if (const auto* position = std::get_if<int64_t>(&column.key)) {
    // From a shell, the name 2024 arrives as a number.
    const auto named = by_label_.find(absl::StrCat(*position));
    const bool inside = *position >= -size() && *position < size();
    if (!inside && named == by_label_.end())
      return InvalidArgument("position ", *position, " is outside the ", size(),
                             " columns, which count from 0");
    found.push_back(inside ? (*position + size()) % size() : named->second);
    return absl::OkStatus();
  }
  const std::string& name = std::get<std::string>(column.key);
  const absl::StatusOr<int64_t> index = FindLabel(name);
  if (!index.ok() && absl::StrContains(name, ',')) {
    for (const std::string_view part : absl::StrSplit(name, ','))
      ABSL_RETURN_IF_ERROR(Add(std::string(part), found));
    return absl::OkStatus();
  }
  if (!index.ok()) return index.status();
  if (repeated_[*index])
    return InvalidArgument("several columns are named ", Quoted(name),
                           "; give a position");
  found.push_back(*index);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<int64_t>> TableColumns::Find(
    std::string_view option, absl::Span<const Column> columns) const {
  std::vector<int64_t> found;
  for (const Column& column : columns)
    ABSL_RETURN_IF_ERROR(WithContext(Add(column, found), option));
  const auto counts_back = [](const Column& column) {
    const auto* position = std::get_if<int64_t>(&column.key);
    return position != nullptr && *position < 0;
  };
  if (file_.layout().has_empty_last_column &&
      std::ranges::any_of(columns, counts_back)) {
    return InvalidArgument(
        option,
        ": the last column is empty, so a position from the end is "
        "ambiguous; to leave that column out of the count, set ",
        option, "=[", absl::StrJoin(found, ", "), "]");
  }
  return found;
}

}  // namespace headrace
