#include "headrace/datasets/readers/uci_housing.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/dataset_files.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/readers.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::test {
namespace {

absl::StatusOr<DatasetPtr> Open(const std::string& text) {
  return OpenUciHousing(FolderOf({{"t", text}}) / "t");
}

TEST(UciHousing, EachCopyMatchesTheReferenceValues) {
  REQUIRE_DATA(DataPath("housing"));
  for (const std::string name :
       {"", "housing.data", "Boston.csv", "Boston.quoted.csv",
        "BostonHousing.csv", "boston_house_prices.csv"}) {
    SCOPED_TRACE(name);
    for (const Split mode : {Split::kTrain, Split::kTest})
      ExpectReferenceValues(
          *Must(OpenUciHousing(DataPath("housing/" + name), {mode})));
    if (name.empty()) continue;
    const std::string text = ReadBytes(DataPath("housing/" + name));
    for (const std::string& variation :
         {absl::StrReplaceAll(text, {{",", ";"}, {".", ","}, {"\n", "\r\n"}}),
          absl::StrReplaceAll(text, {{",", "\t"}, {"\n", "\n\n"}}),
          "\xef\xbb\xbfHouse prices, Boston\n\n" + absl::AsciiStrToUpper(text),
          Utf16(text), Gzip(text)}) {
      SCOPED_TRACE(variation.substr(0, 200));
      ExpectReferenceValues(*Must(Open(variation)));
    }
  }
  EXPECT_ERROR(OpenUciHousing(DataPath("housing/HousingData.csv")), kDataLoss,
               "HousingData.csv: line 6, column 13 'LSTAT'", "'NA'");
}

TEST(UciHousing, ReadsTheStatLibLayout) {
  REQUIRE_DATA(DataPath("housing"));
  std::string text =
      " House prices of 1978, from 'a book', Wiley, 1980. See pages "
      "244-261.\n\n Variables in order:\n CRIM     one two three four five six "
      "seven eight nine ten\n"
      " ZN       lots over 25,000 sq.ft.\n CHAS     (= 1 if at the river; 0 "
      "otherwise)\n\n";
  int count = 0;
  for (const std::string_view number :
       absl::StrSplit(ReadBytes(DataPath("housing/housing.data")),
                      absl::ByAsciiWhitespace(), absl::SkipEmpty())) {
    count = (count + 1) % 14;
    absl::StrAppend(&text, "  ", number, count == 11 || count == 0 ? "\n" : "");
  }
  ExpectReferenceValues(*Must(Open(text)));
}

TEST(UciHousing, NamesTheFault) {
  const std::string row = "1 2 3 4 5 6 7 8 9 10 11 12 13 14\n";
  EXPECT_EQ(Samples(*Must(Open(row + row))), std::vector<double>(13, 0));
  EXPECT_ERROR(Open(row + row + "1 2"), kDataLoss, "30 numbers");
  EXPECT_ERROR(Open("x" + row + row), kDataLoss, "line 1", "'x1 2 3");
  EXPECT_ERROR(Open("crim,zn\n1,2\n"), kDataLoss, "none named INDUS");
  EXPECT_ERROR(Open("<html>"), kDataLoss, "a web page");
  EXPECT_ERROR(OpenUciHousing(FolderOf({})), kNotFound, "housing.data");
}

}  // namespace
}  // namespace headrace::test
