#include "headrace/datasets/codecs/csv/table_file.h"

#include <filesystem>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/value_parser.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::csv {
namespace {

using test::DataPath;
using test::Must;

TEST(TableFile, GivesTheStatedRowsOfCsvSpectrum) {
  REQUIRE_DATA(DataPath("formats/csv"));
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(DataPath("formats/csv/csvs"))) {
    SCOPED_TRACE(entry.path());
    const TableFile file =
        Must(TableFile::Open(StoredFile(entry.path().string()), {}));
    Value::List rows;
    ASSERT_OK(
        file.ReadText([&](int64_t line, const std::vector<std::string>& cells) {
          Value::Dict row;
          for (size_t i = 0; i < cells.size(); ++i)
            row.emplace_back(file.layout().names.at(i), cells[i]);
          if (line >= file.layout().data_line) rows.emplace_back(row);
          return absl::OkStatus();
        }));
    const std::string stated = test::ReadBytes(
        DataPath("formats/csv/json") / entry.path().stem().concat(".json"));
    EXPECT_EQ(FormatValue(rows), FormatValue(Must(ParseValue(stated))));
    ++files;
  }
  EXPECT_EQ(files, 11);
}

TEST(TableFile, ReportsWhatItDetected) {
  const TableFile file = Must(TableFile::Open(
      StoredFile(InputFile("t", AsBytes("Preise\n\n\x80;b\n1,5;2\n"))),
      {.encoding = "windows-1252"}));
  EXPECT_EQ(file.layout().names, (std::vector<std::string>{"€", "b"}));
  EXPECT_EQ(file.Details(),
            (decltype(file.Details()){{"encoding", "windows-1252"},
                                      {"delimiter", ";"},
                                      {"decimal", ","},
                                      {"header", "line 3"},
                                      {"first row", "line 4"}}));
}

}  // namespace
}  // namespace headrace::csv
