#include "headrace/datasets/readers/csv.h"

#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/readers/table_statistics.h"
#include "headrace/tests/support/archives.h"
#include "headrace/tests/support/dataset_files.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/readers.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace::test {
namespace {

using Doubles = std::vector<double>;
using Names = std::vector<std::string>;

absl::StatusOr<DatasetPtr> Open(const std::string& text,
                                CsvOptions options = {}) {
  if (!options.dtype) options.dtype = DType::kFloat64;
  return OpenCsv(FolderOf({{"t.csv", text}}) / "t.csv", options);
}

Doubles Values(const std::string& text, const CsvOptions& options = {}) {
  return Samples(*Must(Open(text, options)));
}

TEST(Csv, ReadsEachWayOfSavingOneTable) {
  const std::string plain = "x,y\n1.5,2.25\n3.5,-4\n";
  for (const std::string& text :
       Names{plain,
             "x;y\n1,5;2,25\n3,5;-4",
             "x\ty\r\n1,5\t2,25\r\n3,5\t-4\r\n",
             "x|y\r1.5|2.25\r3.5|-4\r",
             "  x   y\n 1.5 \t2.25\n3.5  -4 \n",
             "x y\n1,5 2,25\n3,5 -4\n",
             "x , y\n1.5, 2.25\n3.5, -4\n",
             "\"x\",\"y\"\n\"1,5\", \"2,25\" \n\"3,5\",-4\n",
             "x,y,\n1.5,2.25,\n3.5,-4,\n,,\n",
             "x,y\n1.5,2.25,\n3.5,-4,\n",
             "x,y,\n1.5,2.25\n3.5,-4\n",
             "\n\nx,y\n\n15e-1,+2.25\n  \n3.50,\u22124\n\x1a",
             "sep=:\nx:y\n1.5:2.25\n3.5:-4\n",
             "\xef\xbb\xbf" + plain,
             "Sales; first quarter of 2024\n" + plain,
             "Sales,\n,\n" + plain,
             "Exported: 2024-01-02\nRows: 2\n\n" + plain,
             "Sizes,Sizes\n" + plain,
             "```csv\n" + plain + "```\n",
             "# made by a script\n# x y\n1.5 2.25\n3.5 -4\n",
             "# a,b\n" + plain + "# the end\n",
             ",x,y\n0,1.5,2.25\n1,3.5,-4\n",
             "\"x\" \"y\"\n\"1\" 1.5 2.25\n\"2\" 3.5 -4\n",
             Utf16(plain),
             Utf16(plain, true),
             Gzip(Gzip(plain)),
             Zip({{"t.csv", plain}})}) {
    SCOPED_TRACE(Printable(text));
    const absl::StatusOr<DatasetPtr> dataset = Open(text);
    EXPECT_OK(dataset);
    if (!dataset.ok()) continue;
    EXPECT_EQ(Samples(**dataset), (Doubles{1.5, 2.25, 3.5, -4}));
    EXPECT_EQ((*dataset)->info().columns, (Names{"x", "y"}));
  }
}

TEST(Csv, TellsAHeaderFromData) {
  EXPECT_EQ(Values("0,1,2\n3,4,5\n"), (Doubles{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(Values("0,1\n3.5,4.5\n"), (Doubles{3.5, 4.5}));
  EXPECT_EQ(Values("0,1\n3.5,4.5\n", {.format = {.header = false}}),
            (Doubles{0, 1, 3.5, 4.5}));
  EXPECT_EQ(Values("7,8\n1,2\n", {.format = {.header = true}}),
            (Doubles{1, 2}));
  EXPECT_EQ(Values("2019,2020\n1,2\n", {.target = {"2020"}}), Doubles{1});
  EXPECT_EQ(Values("A title\n\n1,2\n3,4\n"), (Doubles{1, 2, 3, 4}));
  EXPECT_EQ(Values("a,b\nc,b\na,d\n", {.categorical = {0, 1}}),
            (Doubles{0, 0, 1, 0, 0, 1}));
  EXPECT_EQ(
      Values("who,where\nAl,Main St 4 A\n", {.categorical = {"who,where"}}),
      (Doubles{0, 0}));
  EXPECT_ERROR(Open(",x\na,<5\nb,1\nc,2\n"), kDataLoss, "line 2", "'<5'");
  EXPECT_EQ(Values("size\n1\n2.5\n"), (Doubles{1, 2.5}));
  EXPECT_EQ(Values("1,cat\n2,dog\n", {.features = {0}}), (Doubles{1, 2}));
  EXPECT_EQ(Values("x,y\nm,kg\n1,2\n", {.format = {.skip_after_header = 1}}),
            (Doubles{1, 2}));
  EXPECT_EQ(Values("rows,1\nx,y\n1,2\n", {.format = {.skip_lines = 1}}),
            (Doubles{1, 2}));
  EXPECT_ERROR(Open("x,y\nm,kg\n1,2\n"), kDataLoss, "line 2, column 1 'x'",
               "skip_after_header");
  EXPECT_ERROR(Open("1x,2\n3,4\n5,6\n"), kDataLoss, "line 1", "'1x,2'",
               "header");
  EXPECT_ERROR(Open(Utf16("x,y\n1,2\n").substr(2)), kDataLoss, "UTF-16");
  EXPECT_ERROR(Open("x,y\n1,2\n , \n3,4\n"), kDataLoss, "line 3",
               "keep_empty_rows");
  EXPECT_ERROR(Open("x,y\n1,5,2,25\n3,5,4,75\n"), kDataLoss,
               "line 1 has 2 names", "4 cells");
  EXPECT_ERROR(Open("x\n1,5\n2,25\n"), kDataLoss, "line 1 has 1 names");
  EXPECT_ERROR(Open("x,y\n1,2\n3,4,5,6\n"), kDataLoss, "line ");
}

TEST(Csv, NeverGuessesWhatACommaMeans) {
  const std::string text = "x;y\n1,234;7\n";
  EXPECT_ERROR(Open(text), kDataLoss, "line 2, column 1", "'1,234'",
               "both ways", "decimal=");
  EXPECT_ERROR(Open("x,y\n\"1,234\",7\n"), kDataLoss, "both ways");
  EXPECT_ERROR(Open("x;y\n850;1\n1.234;7\n"), kDataLoss, "'1.234'",
               "both ways");
  EXPECT_EQ(Values(text, {.format = {.decimal = ","}}), (Doubles{1.234, 7}));
  EXPECT_EQ(Values(text, {.format = {.decimal = "."}}), (Doubles{1234, 7}));
  EXPECT_EQ(Values(text + "1.234,5;1 000\n"),
            (Doubles{1.234, 7, 1234.5, 1000}));
  EXPECT_EQ(Values(text + "1,234,567;0\n"), (Doubles{1234, 7, 1234567, 0}));
  EXPECT_ERROR(Open("x;y\n1,5;2,5\n1.5;7\n"), kDataLoss, "line 3",
               "decimal mark");

  std::string late = text;
  for (int i = 0; i < 300; ++i) late += "0;0\n";
  EXPECT_EQ(Values(late + "0;0,5\n").front(), 1.234);
}

TEST(Csv, RoundsCorrectly) {
  EXPECT_EQ(Values("a,b,c,d,e\n9007199254740993,2.2250738585072011e-308,1e-999,"
                   "0.30000000000000004,True\n"),
            (Doubles{9007199254740992, 2.2250738585072011e-308, 0,
                     0.30000000000000004, 1}));
  EXPECT_ERROR(Open("x,y\n1,2\n1,1e999\n"), kDataLoss, "line 3", "'1e999'");
  EXPECT_ERROR(Open("x,y\n1,1e39\n", {.dtype = DType::kFloat32}), kDataLoss,
               "too large");
  EXPECT_EQ(Values("x,y\n1,-inf\n")[1], -INFINITY);
  EXPECT_ERROR(Open("x,y\n1,-inf\n", {.scale = Scale::kRange}), kDataLoss,
               "finite");
}

TEST(Csv, ChoosesColumns) {
  const std::string text =
      "id,GrÖße,note,y\n1,2,\"a,\n\"\"b\",3\n4,5,5\" pipe,6\n";
  const DatasetPtr dataset =
      Must(Open(text, {.target = {"Y"}, .features = {"größe", 0}}));
  EXPECT_EQ(Samples(*dataset), (Doubles{2, 1, 5, 4}));
  EXPECT_EQ(Labels(*dataset), (Doubles{3, 6}));
  EXPECT_EQ(dataset->info().columns, (Names{"GrÖße", "id"}));
  EXPECT_EQ(Values(text, {.target = {-1}, .exclude = {"id,note"}}),
            (Doubles{2, 5}));
  EXPECT_ERROR(Open(text), kDataLoss, "t.csv: line 2, column 3 'note'",
               "categorical");
  EXPECT_ERROR(Open(text, {.target = {"z"}}), kInvalidArgument,
               "target: no column is named 'z'", "'note'");
  EXPECT_ERROR(Open(text, {.target = {4}}), kInvalidArgument, "position 4");
  EXPECT_ERROR(Open(text, {.target = {0}, .features = {"id"}}),
               kInvalidArgument, "also a feature");
  EXPECT_EQ(Values("GRÖSSE,ЦЕНА,ŁÓDŹ,x\n1,2,3," + std::string(1, '\0'),
                   {.features = {"Größe", "цена", "Łódź"}}),
            (Doubles{1, 2, 3}));
  EXPECT_ERROR(Open("a,a\n1,2\n", {.target = {"a"}}), kInvalidArgument,
               "several columns");
}

TEST(Csv, ManySimilarCategoriesStayApart) {
  // Texts of each length up to 300 that differ in their first byte alone.
  Names texts;
  for (const char first : {'a', 'b'}) {
    for (size_t size = 0; size < 300; ++size)
      texts.push_back(first + std::string(size, 'x'));
  }
  std::string text = "p,q\n";
  Doubles expected;
  for (size_t row = 0; row < 9000; ++row) {
    const size_t p = row * 7 % texts.size(), q = row % 5 * 2;
    absl::StrAppend(&text, texts[p], ",", texts[q + 300], "\n");
    expected.insert(expected.end(), {1.0 * p, q / 2.0});
  }
  EXPECT_EQ(Values(text, {.categorical = {"p", "q"}}), expected);
}

// With a 16-bit dtype an extra pass learns the categories first. With wider
// dtypes they are learnt while reading.
TEST(Csv, CategoriesGetTheSameNumbersInEveryDType) {
  for (const DType dtype :
       {DType::kFloat16, DType::kFloat32, DType::kFloat64}) {
    CsvOptions options{.target = {"s", "t"},
                       .categorical = {"p", "t"},
                       .missing = Missing::kKeep};
    options.dtype = dtype;
    const DatasetPtr table =
        Must(Open("x,p,s,t\n7,c,5,z\n8,NA,6,y\n9,a,7,z\n0,b,8,x\n", options));
    Doubles samples = Samples(*table);
    EXPECT_TRUE(std::isnan(std::exchange(samples[3], -1)));
    EXPECT_EQ(samples, (Doubles{7, 2, 8, -1, 9, 0, 0, 1}));
    EXPECT_EQ(Labels(*table), (Doubles{5, 2, 6, 1, 7, 2, 8, 0}));
  }
}

TEST(Csv, NumbersCategoriesInSortedOrder) {
  const std::string text = "city,class\nOslo,10\nBern,9\nOslo,9\n";
  CsvOptions options{.target = {"class"}, .categorical = {"city", "class"}};
  const DatasetPtr dataset = Must(Open(text, options));
  EXPECT_EQ(Samples(*dataset), (Doubles{1, 0, 1}));
  EXPECT_TRUE(dataset->info().has_class_labels());
  EXPECT_EQ(dataset->info().classes, (Names{"9", "10"}));
  EXPECT_EQ(Labels(*dataset), (Doubles{1, 0, 0}));
  options.one_hot = true;
  options.missing = Missing::kFill;
  EXPECT_EQ(Values(text + ",9\n", options), (Doubles{0, 1, 1, 0, 0, 1, 0, 1}));
  EXPECT_ERROR(Open(text + "Oslo,\n", options), kDataLoss, "line 5, column 2",
               "missing");
}

TEST(Csv, MissingValuesNeedAChoice) {
  const std::string text = "x,y\n1,0\nNA,0\n2,\n9,0\n";
  EXPECT_ERROR(Open(text), kDataLoss, "line 3, column 1 'x'", "'NA'",
               "drop, fill or keep");
  EXPECT_EQ(Values(text, {.missing = Missing::kDrop}), (Doubles{1, 0, 9, 0}));
  EXPECT_EQ(Values(text, {.features = {"x"}, .missing = Missing::kFill}),
            (Doubles{1, 4, 2, 9}));
  EXPECT_EQ(Values(text, {.missing = Missing::kFill, .fill = Fill::kMedian})[2],
            2);
  EXPECT_EQ(Values(text, {.missing = Missing::kFill, .fill_value = -1})[5], -1);
  EXPECT_TRUE(std::isnan(Values(text, {.missing = Missing::kKeep})[2]));
  EXPECT_EQ(
      Values("x,y\n-999,0\n1,2\n", {.missing = Missing::kDrop,
                                    .format = {.missing_values = {{"-999"}}}}),
      (Doubles{1, 2}));
  EXPECT_ERROR(Open("x,y\n1,\n", {.missing = Missing::kDrop}), kDataLoss,
               "each of its rows");
}

TEST(Csv, Scales) {
  const std::string text = "x,same\n1,0.1\n3,0.1\n5,0.1\n";
  EXPECT_EQ(Values(text, {.scale = Scale::kRange}),
            (Doubles{0, 0, 0.5, 0, 1, 0}));
  EXPECT_EQ(Values(text, {.scale = Scale::kPercentiles}),
            (Doubles{-1, 0, 0, 0, 1, 0}));
  const Doubles standard = Values(text, {.scale = Scale::kDeviation});
  EXPECT_EQ(standard[4], 2 / std::sqrt(8.0 / 3));
  EXPECT_NEAR(standard[5], 0, 1e-15);
}

TEST(Csv, SplitsBySeedAndFitsOnTheTrainingRows) {
  std::string text = "x,y\n";
  for (int i = 0; i < 50; ++i) absl::StrAppend(&text, i, ",", i, "\n");
  CsvOptions options{
      .target = {"y"}, .scale = Scale::kRange, .test_fraction = 0.8, .seed = 3};
  const Doubles train = Labels(*Must(Open(text, options)));
  options.mode = Split::kTest;
  const DatasetPtr test = Must(Open(text, options));
  const Doubles held = Labels(*test);
  std::set<double> all(train.begin(), train.end());
  all.insert(held.begin(), held.end());
  EXPECT_EQ(train.size(), 10);
  EXPECT_EQ(held.size(), 40);
  EXPECT_EQ(all.size(), 50);
  EXPECT_EQ(Samples(*test)[7],
            (held[7] - train.front()) / (train.back() - train.front()));
  options.seed = 4;
  EXPECT_NE(Labels(*Must(Open(text, options))), held);
  EXPECT_ERROR(Open(text, {.mode = Split::kTest}), kInvalidArgument,
               "test_fraction");
}

TEST(Csv, SavedStatisticsServeOtherRows) {
  const std::string path = ScratchFolder() / "statistics.json";
  ASSERT_OK(
      Open("x,city,y\n1,Oslo,no\n5,Bern,yes\n", {.target = {"y"},
                                                 .categorical = {"city", "y"},
                                                 .one_hot = true,
                                                 .missing = Missing::kFill,
                                                 .scale = Scale::kRange,
                                                 .save_statistics = path}));
  EXPECT_EQ(Values("id,CITY,x\n7,Oslo,2\n8,Bern,\n", {.statistics = path}),
            (Doubles{0.25, 0, 1, 0.5, 1, 0}));
  EXPECT_EQ(Labels(*Must(Open("x,city,y\n1,Oslo,yes\n",
                              {.target = {"y"}, .statistics = path}))),
            Doubles{1});
  EXPECT_ERROR(Open("x,city\n1,Rome\n", {.statistics = path}), kDataLoss,
               "line 2, column 2", "'Rome'");
  EXPECT_ERROR(Open("x,z\n1,2\n", {.statistics = path}), kDataLoss, "'city'");

  const TableStatistics statistics = Must(TableStatistics::Load(path));
  EXPECT_TRUE(SameBits(Must(statistics.Apply(Make<int32_t>({2}, {2, 1}))),
                       Make<float>({3}, {0.25, 0, 1})));
  EXPECT_ERROR(statistics.Apply(Make<int32_t>({2}, {2, 2})), kInvalidArgument,
               "category");
  EXPECT_ERROR(TableStatistics::FromJson(absl::StrReplaceAll(
                   ReadBytes(path), {{"\"version\": 1", "\"version\": 2"}})),
               kDataLoss, "version 2");
  EXPECT_ERROR(TableStatistics::FromJson("[]"), kDataLoss, "corrupt");
}

TEST(Csv, FitsManyColumnsInSeveralPasses) {
  constexpr int kRows = 200001, kColumns = 5;
  std::string text = "a,b,c,d,e\n";
  for (int row = 0; row < kRows; ++row) {
    for (int column = 0; column < kColumns; ++column)
      absl::StrAppend(&text, row * (column + 1),
                      column + 1 < kColumns ? "," : "\n");
  }
  const std::string path = ScratchFolder() / "percentiles.json";
  ASSERT_OK(Open(text, {.scale = Scale::kPercentiles,
                        .save_statistics = path,
                        .dtype = DType::kFloat16}));
  const TableStatistics statistics = Must(TableStatistics::Load(path));
  for (int column = 0; column < kColumns; ++column) {
    EXPECT_EQ(statistics.features[column].offset, kRows / 2 * (column + 1));
    EXPECT_EQ(statistics.features[column].divisor, kRows / 2 * (column + 1));
  }
}

TEST(Csv, APassOverSomeColumnsHeedsTheOthers) {
  EXPECT_ERROR(
      Open("x,city\n1,Oslo\nbad,Oslo\n2,\n", {.categorical = {"city"}}),
      kDataLoss, "line 3", "'bad'");
  EXPECT_EQ(
      Values("x,city\n1,Oslo\nNA,Bern\n3,Rome\n", {.categorical = {"city"},
                                                   .missing = Missing::kDrop,
                                                   .scale = Scale::kRange}),
      (Doubles{0, 0, 1, 1}));
}

TEST(Csv, EqualCellsAreJudgedByTheirColumns) {
  EXPECT_ERROR(Open("x,y\nNA,NA\n1,2\n3,4\n",
                    {.target = {"y"}, .missing = Missing::kFill}),
               kDataLoss, "line 2, column 2");
  EXPECT_EQ(Values("x,p,q\ntrue,true,true\n0,u,a\n", {.categorical = {"p,q"}}),
            (Doubles{1, 0, 1, 0, 1, 0}));
  EXPECT_EQ(Values("x,p\n0,a\"\"b\n0,\"a\"\"b\"\n", {.categorical = {"p"}}),
            (Doubles{0, 0, 0, 1}));
}

TEST(Csv, BlocksAndThreadsChangeNothing) {
  RandomStream random(5);
  std::string text = "x,note\r\n";
  Doubles expected;
  for (int i = 0; i < 20000; ++i) {
    expected.push_back(i % 2 == 0 ? random.Normal() : i / 8.0);
    absl::StrAppendFormat(
        &text, "%.17g,\"%s\r\n,\"\"\"\r\n", expected.back(),
        std::string(i == 9 ? 300000 : random.Below(150), 'n'));
  }
  const int before = NumThreads();
  for (const int threads : {1, 4}) {
    ASSERT_OK(SetNumThreads(threads));
    EXPECT_TRUE(Values(text, {.features = {"x"}}) == expected);
    EXPECT_ERROR(Open(text + "bad,\n" + text, {.features = {"x"}}), kDataLoss,
                 "line 40002, column 1", "'bad'");
  }
  ASSERT_OK(SetNumThreads(before));
}

TEST(Csv, NamesTheFault) {
  EXPECT_ERROR(Open("x,y\n1,2\n3,4\n5\n"), kDataLoss,
               "t.csv: line 4: expected 2 cells, found 1");
  EXPECT_ERROR(Open("x,y\n1,2\n3,\"4\n"), kDataLoss, "line 3", "never closed");
  EXPECT_ERROR(Open("x,y\n1,2\n3,4\n\x1b[2J,0\n"), kDataLoss, "'\\x1b[2J'");
  EXPECT_ERROR(Open("x,y\n"), kDataLoss, "no rows");
  EXPECT_ERROR(Open(""), kDataLoss, "empty");
  EXPECT_ERROR(Open(Zip({{"xl/workbook.xml", ""}})), kDataLoss, "Excel");
  EXPECT_ERROR(Open(Gzip("x,y\n1,2\n").substr(0, 20)), kDataLoss, "cut off");
  EXPECT_ERROR(Open("1,2\n", {.format = {.delimiter = "ab"}}), kInvalidArgument,
               "delimiter");
  EXPECT_ERROR(Open("1,2\n", {.dtype = DType::kInt32}), kInvalidArgument,
               "dtype");
}

TEST(Csv, RefusesWhatIsPastALimit) {
  const std::string long_line(3 << 20, '1');
  std::string rows;
  for (int i = 0; i < 300; ++i) rows += "1,2\n";
  const CsvOptions options{.format = {.max_line_bytes = 1 << 20}};
  EXPECT_ERROR(Open(long_line, options), kDataLoss, "line 1", "max_line_bytes");
  EXPECT_ERROR(Open(rows + long_line, options), kDataLoss, "line 301",
               "max_line_bytes");
  EXPECT_ERROR(Open("1,2,3\n", {.format = {.max_columns = 2}}), kDataLoss,
               "max_columns");
  EXPECT_ERROR(Open(rows + "1,2,3\n", {.format = {.max_columns = 2}}),
               kDataLoss, "max_columns");
  EXPECT_ERROR(Open(std::string(70000, 'x') + ",y\n1,2\n"), kDataLoss, "65536");
}

}  // namespace
}  // namespace headrace::test
