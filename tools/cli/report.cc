#include "headrace/tools/cli/report.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "headrace/datasets/codecs/text/encoding.h"
#include "nlohmann/json.hpp"

namespace headrace::cli {
namespace {

using Json = nlohmann::ordered_json;
using Rows = std::vector<std::vector<std::string>>;

// Printable, and never the same for two names.
std::string Distinct(std::string_view name) {
  return Printable(absl::StrReplaceAll(name, {{"\\x", "\\x5cx"}}));
}

Json JsonOf(const Value& value) {
  if (const auto* flag = value.get<bool>()) return *flag;
  if (const auto* number = value.get<int64_t>()) return *number;
  if (const auto* number = value.get<uint64_t>()) return *number;
  if (const auto* number = value.get<double>()) return *number;
  if (const auto* text = value.get<std::string>()) {
    // JSON cannot hold a stray byte, so it becomes U+FFFD and two hex digits.
    return IsUtf8(*text)
               ? *text
               : absl::StrReplaceAll(Distinct(*text), {{"\\x", "\ufffd"}});
  }
  if (const auto* list = value.get<Value::List>()) {
    Json array = Json::array();
    for (const Value& item : *list) array.push_back(JsonOf(item));
    return array;
  }
  if (const auto* dict = value.get<Value::Dict>()) {
    Json object = Json::object();
    for (const auto& [key, item] : *dict)
      object[*key.get<std::string>()] = JsonOf(item);
    return object;
  }
  return value.is_none() ? Json() : Json(FormatValue(value));
}

std::string Cell(const Value& value) {
  if (value.is_none()) return "";
  if (const auto* text = value.get<std::string>()) return Printable(*text);
  if (const auto* number = value.get<double>()) {
    return std::abs(*number) >= 1e4 && std::abs(*number) < 1e15
               ? absl::StrFormat("%.0f", *number)
               : absl::StrFormat("%.5g", *number);
  }
  if (const auto* list = value.get<Value::List>()) {
    return absl::StrJoin(*list, ", ", [](std::string* out, const Value& item) {
      const auto* name = item.get<std::string>();
      *out += name != nullptr  ? Distinct(*name)
              : item.is_none() ? "any"
                               : Cell(item);
    });
  }
  if (const auto* dict = value.get<Value::Dict>()) {
    return absl::StrJoin(*dict, ", ", [](std::string* out, const auto& item) {
      absl::StrAppend(out, Cell(item.first), ": ", Cell(item.second));
    });
  }
  return FormatValue(value);
}

std::string Heading(const Value& key) {
  return absl::StrReplaceAll(Cell(key), {{"_", " "}});
}

size_t Letters(const std::string& text) {
  return std::ranges::count_if(text,
                               [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string Aligned(const Rows& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], Letters(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i)
      absl::StrAppend(&line, row[i],
                      std::string(widths[i] + 2 - Letters(row[i]), ' '));
    absl::StrAppend(&text, absl::StripTrailingAsciiWhitespace(line), "\n");
  }
  return text;
}

std::string Table(const Value::List& reports) {
  Rows rows(1);
  for (const auto& item : *reports[0].get<Report>())
    rows[0].push_back(Heading(item.first));
  for (const Value& report : reports) {
    rows.emplace_back();
    for (const auto& item : *report.get<Report>())
      rows.back().push_back(Cell(item.second));
  }
  return Aligned(rows);
}

}  // namespace

std::string ToJson(const Report& report) {
  return JsonOf(report).dump(2, ' ', /*ensure_ascii=*/true,
                             Json::error_handler_t::replace) +
         "\n";
}

std::string ToJsonLine(const Value& value) {
  return JsonOf(value).dump(-1, ' ', /*ensure_ascii=*/true,
                            Json::error_handler_t::replace);
}

std::string ToText(const Report& report) {
  Rows lines;
  std::vector<std::string> parts;
  for (const auto& [key, value] : report) {
    const auto* list = value.get<Value::List>();
    if (list != nullptr && !list->empty() &&
        list->front().get<Report>() != nullptr) {
      parts.push_back(Table(*list));
    } else if (std::string cell = Cell(value); !cell.empty()) {
      lines.push_back({Heading(key), std::move(cell)});
    }
  }
  if (!lines.empty()) parts.insert(parts.begin(), Aligned(lines));
  return absl::StrJoin(parts, "\n");
}

}  // namespace headrace::cli
