#include "headrace/datasets/readers/tables/table_columns.h"

#include <iterator>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/readers/tables/spelling.h"

namespace headrace {

TableColumns::TableColumns(const std::vector<std::string>& names)
    : repeated_(names.size()) {
  std::unordered_map<std::string, int64_t> repeats;
  for (const std::string& name : names) {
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
  return found;
}

}  // namespace headrace
