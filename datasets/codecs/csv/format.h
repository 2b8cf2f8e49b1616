#ifndef HEADRACE_DATASETS_CODECS_CSV_FORMAT_H_
#define HEADRACE_DATASETS_CODECS_CSV_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/params.h"

namespace headrace {

// How a table is written. Whatever is not given is detected from its start, but
// for the encoding, which is never guessed.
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

  // A manifest has no missing values, and takes only `delimiter` by position.
  void Declare(ParamList& list, bool is_manifest = false) {
    const auto place = [&](ParamList::Field& field) {
      if (is_manifest) field.KeywordOnly();
    };
    list.Optional("delimiter", delimiter,
                  "One character, or comma, semicolon, tab or space, which "
                  "means any run of spaces and tabs. None detects it.");
    place(list.Optional("decimal", decimal,
                        "The decimal mark, '.' or ','. The other one may group "
                        "thousands. None detects it."));
    place(list.Optional(
        "encoding", encoding,
        "Any name that iconv knows, such as windows-1252. None means UTF-8. A "
        "byte-order mark overrides it."));
    place(list.Optional("header", header,
                        "Whether a row names the columns. None detects it."));
    place(list.Optional("skip_lines", skip_lines,
                        "The lines above the table, such as a title. None "
                        "detects them.")
              .Between(0, 1 << 20));
    place(list.Optional(
                  "skip_after_header", skip_after_header,
                  "The rows between the header and the data, such as units.")
              .Between(0, 100));
    if (!is_manifest) {
      list.Optional(
          "missing_values", missing_values,
          "What stands for a missing value besides an empty cell. None means "
          "NA, "
          "N/A, #N/A, <NA> and ?, and among numbers also NaN, null and None.");
    }
    place(list.Optional("max_line_bytes", max_line_bytes, "The longest row.")
              .Between(1 << 20, 1 << 30));
    place(list.Optional("max_columns", max_columns, "The most cells in a row.")
              .Between(1, 1 << 28));
    if (is_manifest) return;
    list.Optional("keep_empty_rows", keep_empty_rows,
                  "Whether a row of bare delimiters, or a blank line in a "
                  "table of one column, is a row of missing values. None "
                  "keeps only rows of bare delimiters that have data below.");
  }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_CSV_FORMAT_H_
