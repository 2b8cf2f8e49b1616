#include <algorithm>
#include <cmath>
#include "absl/log/absl_check.h"
#include "absl/strings/escaping.h"
#include "headrace/datasets/codecs/csv/cell.h"
#include "headrace/datasets/codecs/csv/table_file.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"
#include "headrace/tests/support/dataset_files.h"

namespace headrace::fuzz {

// The numbers of the fast path must be those of each cell's text.
bool Run(std::string_view input) {
  const absl::StatusOr<csv::TableFile> file =
      csv::TableFile::Open(StoredFile(InMemory(input)), {});
  if (!file.ok()) return false;
  const csv::Layout& layout = file->layout();
  csv::Scan scan;
  for (int64_t i = 0; i < std::ssize(layout.names); ++i)
    scan.columns.push_back({.column = i, .may_be_missing = true});
  std::vector<double> values;
  const absl::Status status =
      file->ReadRows(scan, [&](absl::Span<double> rows) {
        values.insert(values.end(), rows.begin(), rows.end());
        return absl::OkStatus();
      });
  if (!status.ok()) return false;

  std::vector<double> last_row;
  const absl::Status as_text =
      file->ReadText([&](int64_t, const std::vector<std::string>& cells) {
        last_row.clear();
        for (const std::string& cell : cells)
          last_row.push_back(
              csv::ParseNumber(csv::Trim(cell), layout.point).value_or(NAN));
        return absl::OkStatus();
      });
  // Text is read from the top, where a title may open a quote, and has
  // comments.
  if (!as_text.ok() || values.empty() || layout.data_line > 2 ||
      input.find_first_of("#\x80") != std::string_view::npos)
    return true;
  // In one column, blank quotes are a missing value, but no record of text.
  if (scan.columns.size() == 1 && std::isnan(values.back())) return true;
  for (size_t i = 0; i < std::min(scan.columns.size(), last_row.size()); ++i) {
    const double value = values[values.size() - scan.columns.size() + i];
    ABSL_CHECK(std::isnan(last_row[i]) || value == last_row[i])
        << absl::CEscape(input);
  }
  return true;
}

std::vector<std::string> Seeds() {
  return {"first,second\n1.5,-2e3\nNA,12345.6789\n",
          "Title\r\n\r\n\"a\";\"b\xe9\"\r\n1,5;\"1.234,5\"\r\n",
          "# x y\n 1  2\n3\t4\n",
          "sep=|\n|a\n0|true\n",
          "x\n34\n\"\"",
          test::Utf16("x\ty\n1\t2\n")};
}

}  // namespace headrace::fuzz
