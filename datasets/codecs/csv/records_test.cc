#include "headrace/datasets/codecs/csv/records.h"

#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::csv {
namespace {

using test::Must;

// Each record's cells, with a zero byte after each.
void AppendRecords(const std::string& text, char delimiter,
                   std::vector<std::string>& out) {
  Records records;
  ASSERT_FALSE(records.Split(text, delimiter, 1 << 20));
  for (size_t i = 0; i < records.size(); ++i) {
    out.emplace_back();
    for (const TextSpan cell : records[i])
      out.back() += Unquote(text, cell) + '\0';
  }
}

// Blocks are cut by looking back from their ends, where a quote may open a
// cell, close one, or be ordinary text.
TEST(BlockReader, CutsOnlyBetweenRecords) {
  ASSERT_OK(InitSimd());
  struct Cell {
    std::string written, meant;
  };
  const Cell cells[] = {
      {"1", "1"},           {"5\"", "5\""},
      {"a\"\"b", "a\"\"b"}, {"\"x\"", "x"},
      {"\"\"", ""},         {"\"\"\"\"", "\""},
      {"\"\n\"", "\n"},     {"\"a,\"", "a,"},
      {"\"a \"", "a "},     {"\"\r\n\"\"\n,\"\"a\"\"\n\"", "\r\n\"\n,\"a\"\n"}};
  RandomStream random(1);
  for (const char delimiter : {',', kSpaces}) {
    std::string text;
    std::vector<std::string> expected, found;
    while (text.size() < 4 << 20) {
      text += '0';
      expected.emplace_back("0", 2);
      for (int i = 0; i < 6; ++i) {
        const Cell& cell = cells[random.Below(std::size(cells))];
        text += delimiter + cell.written;
        expected.back() += cell.meant + '\0';
      }
      text += random.Chance(0.5) ? "\n" : "\r\n";
    }
    BlockReader reader(StreamOf(InputFile("t", AsBytes(text))), delimiter,
                       1 << 20);
    std::string block;
    do {
      ASSERT_FALSE(Must(reader.Next(block)));
      AppendRecords(block, delimiter, found);
    } while (!block.empty());
    EXPECT_TRUE(found == expected);
  }
}

}  // namespace
}  // namespace headrace::csv
