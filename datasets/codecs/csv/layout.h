// Works out how a table is written from its first lines. A wrong guess must
// lead to an error and never to wrong numbers, so nothing that could be data is
// skipped unless a header follows it.

#ifndef HEADRACE_DATASETS_CODECS_CSV_LAYOUT_H_
#define HEADRACE_DATASETS_CODECS_CSV_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/codecs/csv/format.h"

namespace headrace::csv {

struct Layout {
  char delimiter = ',';
  char point = '.';
  // False while `point` is only a guess: no option or cell has settled whether
  // the decimal mark is '.' or ','.
  bool point_is_sure = false;

  int64_t header_line = 0;  // From 1, or 0 if there is none.
  // One for each column, perhaps empty, and perhaps not UTF-8.
  std::vector<std::string> names;
  bool has_row_names = false;  // In the first column, as R and pandas write.

  // Whether a sample of the rows has more words than numbers in each column,
  // and whether it has fewer.
  std::vector<bool> holds_text, holds_numbers;
  bool has_empty_last_column = false;  // It is not among `names`.

  size_t data_offset = 0;
  int64_t data_line = 1;
};

// `head` is whole lines from the start. A row that holds one of `wanted_names`
// can be the header even if it is all numbers. The caller adds the file's name
// to an error.
absl::StatusOr<Layout> DetectLayout(std::string_view head,
                                    const CsvFormat& format,
                                    absl::Span<const std::string> wanted_names);

}  // namespace headrace::csv

#endif  // HEADRACE_DATASETS_CODECS_CSV_LAYOUT_H_
