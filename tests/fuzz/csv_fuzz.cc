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
namespace {

// The fast path must give the rows of the text, and the number of each cell.
bool ReadersAgree(std::string_view input, const CsvFormat& format) {
  const absl::StatusOr<csv::TableFile> file =
      csv::TableFile::Open(StoredFile(InMemory(input)), format);
  if (!file.ok()) return false;
  const csv::Layout& layout = file->layout();
  csv::Scan scan;
  for (int64_t i = 0; i < std::ssize(layout.names); ++i)
    scan.columns.push_back({.column = i, .may_be_missing = true});
  std::vector<double> fast, slow;
  const absl::Status status =
      file->ReadRows(scan, [&](absl::Span<double> rows) {
        fast.insert(fast.end(), rows.begin(), rows.end());
        return absl::OkStatus();
      });
  const absl::Status as_text =
      file->ReadText([&](int64_t, const std::vector<std::string>& cells) {
        for (const std::string& cell : cells)
          slow.push_back(
              csv::ParseNumber(csv::Trim(cell), layout.point).value_or(NAN));
        return absl::OkStatus();
      });
  if (!status.ok()) return false;
  ABSL_CHECK(as_text.ok() && std::ranges::equal(fast, slow,
                                                [](double a, double b) {
                                                  return a == b ||
                                                         (std::isnan(a) &&
                                                          std::isnan(b));
                                                }))
      << absl::CEscape(input);
  return true;
}

}  // namespace

bool Run(std::string_view input) {
  ReadersAgree(input, {.encoding = "windows-1252", .keep_empty_rows = true});
  return ReadersAgree(input, {});
}

std::vector<std::string> Seeds() {
  return {"first,second\n1.5,-2e3\nNA,12345.6789\n",
          "Title\r\n\r\n\"a\";\"b\xe9\"\r\n1,5;\"1.234,5\"\r\n",
          "# x y\n 1  2\n3\t4\n",
          "sep=|\n|a\n0|true\n",
          "x\n34\n\"\"",
          "x,y,z\n1,2,3,\n,,\n,\n# a\n4,5,6\n,,\n",
          test::Utf16("x\ty\n1\t2\n")};
}

}  // namespace headrace::fuzz
