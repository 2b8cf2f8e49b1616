#ifndef HEADRACE_DATASETS_CODECS_CSV_FORMAT_H_
#define HEADRACE_DATASETS_CODECS_CSV_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/params.h"

namespace headrace {

// How a table is written. Whatever is not given is detected from its start.
struct CsvFormat {
  std::optional<std::string> delimiter;
  std::optional<std::string> decimal;
  std::optional<std::string> encoding;
  std::optional<bool> header;
  std::optional<int64_t> skip_lines;
  int64_t skip_after_header = 0;
  std::optional<std::vector<std::string>> missing_values;
  int64_t max_line_bytes = 16 << 20;
  int64_t max_columns = 1 << 20;
  std::optional<bool> keep_empty_rows;

  void Declare(ParamList& list) {
    list.Optional("delimiter", delimiter,
                  "One character, or comma, semicolon, tab or space, which "
                  "means any run of spaces and tabs. None detects it.");
    list.Optional("decimal", decimal,
                  "The decimal mark, '.' or ','. The other one may group "
                  "thousands. None detects it.");
    list.Optional(
        "encoding", encoding,
        "utf-8, utf-16le, utf-16be or windows-1252. None detects it.");
    list.Optional("header", header,
                  "Whether a row names the columns. None detects it.");
    list.Optional(
            "skip_lines", skip_lines,
            "The lines above the table, such as a title. None detects them.")
        .Between(0, 1 << 20);
    list.Optional("skip_after_header", skip_after_header,
                  "The rows between the header and the data, such as units.")
        .Between(0, 100);
    list.Optional(
        "missing_values", missing_values,
        "What stands for a missing value besides an empty cell. None means NA, "
        "N/A, #N/A, <NA>, NaN, null, None and ?, in any letter case.");
    list.Optional("max_line_bytes", max_line_bytes, "The longest row.")
        .Between(1 << 20, 1 << 30);
    list.Optional("max_columns", max_columns, "The most cells in a row.")
        .Between(1, 1 << 28);
    list.Optional("keep_empty_rows", keep_empty_rows,
                  "Whether a row of bare delimiters, or a blank line in a "
                  "table of one column, is a row of missing values. None "
                  "leaves it out, with a warning if data follows.");
  }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_CSV_FORMAT_H_
