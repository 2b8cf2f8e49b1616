#include "headrace/kernels/scan/scan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

HEADRACE_SIMD_SUITE(ScanTest);

struct GuardedText {
  GuardedText(const std::string& text, test::Guard side)
      : bytes(test::Guarded(
            *Tensor::Wrap(text.data(), DType::kUInt8, {std::ssize(text)}),
            side)),
        view(reinterpret_cast<const char*>(bytes.data()), text.size()) {}

  Tensor bytes;
  std::string_view view;
};

TEST_P(ScanTest, FindsEachByte) {
  RandomStream random(1);
  const ByteSet set = {',', '\n', '\0', '"', '\xe9'};
  for (const size_t size :
       {0, 1, 15, 16, 17, 31, 33, 63, 64, 65, 127, 2047, 2048, 2049, 5000}) {
    for (const double density : {0.0, 0.1, 1.0}) {
      std::string text(size, '7');
      std::vector<uint32_t> expected, found(size + kFindBytesSlack);
      for (size_t at = 0; at < size; ++at) {
        if (!random.Chance(density)) continue;
        text[at] = set[random.Below(set.size())];
        expected.push_back(100 + at);
      }
      found.resize(FindBytes(GuardedText(text, test::Guard::kAfter).view, set,
                             100, found.data()));
      EXPECT_EQ(found, expected) << size;
    }
  }
}

std::vector<double> Parse(const std::vector<std::string>& cells, char point,
                          size_t indent = kDecimalsLead,
                          test::Guard side = test::Guard::kAfter) {
  std::string text(indent, '9');
  std::vector<TextSpan> spans;
  for (const std::string& cell : cells) {
    const uint32_t begin = text.size();
    text += cell;
    spans.push_back({begin, static_cast<uint32_t>(text.size())});
  }
  std::vector<double> values(cells.size());
  ParseDecimals(GuardedText(text, side).view, spans, point, values.data());
  return values;
}

TEST_P(ScanTest, RoundsAsStrtodDoes) {
  RandomStream random(2);
  std::vector<std::string> cells = {"-0",
                                    "0.",
                                    ".5",
                                    "-.0",
                                    "9007199254740993",
                                    "1.7976931348623157E+99",
                                    "0.000000000001234567890123456789",
                                    "0e+00"};
  for (int i = 0; i < 5000; ++i) {
    std::string cell;
    for (size_t digits = 1 + random.Below(19); digits > 0; --digits)
      cell += static_cast<char>('0' + random.Below(10));
    if (random.Chance(0.8)) cell.insert(random.Below(cell.size() + 1), ".");
    if (random.Chance(0.3))
      absl::StrAppendFormat(&cell, "e%+03d",
                            static_cast<int>(random.Below(199)) - 99);
    cells.push_back(random.Chance(0.5) ? "-" + cell : cell);
  }
  const std::vector<double> values = Parse(cells, '.');
  for (size_t i = 0; i < cells.size(); ++i) {
    ASSERT_EQ(std::bit_cast<uint64_t>(values[i]),
              std::bit_cast<uint64_t>(std::strtod(cells[i].c_str(), nullptr)))
        << cells[i];
    std::ranges::replace(cells[i], '.', ',');
  }
  EXPECT_EQ(Parse(cells, ','), values);
}

TEST_P(ScanTest, LeavesAllElseToAGeneralParser) {
  const std::vector<std::string> cells = {"-",
                                          ".",
                                          "-.",
                                          "1.2.3",
                                          "1..",
                                          "1,5",
                                          "1e3",
                                          "+1",
                                          "--1",
                                          "1-",
                                          " 1",
                                          "1/",
                                          ":",
                                          "12345678901234567890",
                                          "e+05",
                                          ".e+05",
                                          "1e,05",
                                          "1e+0x",
                                          "1.234567890123456.7",
                                          std::string(33, '0'),
                                          ""};
  const std::vector<double> values = Parse(cells, '.');
  for (size_t i = 0; i < cells.size(); ++i)
    EXPECT_TRUE(std::isnan(values[i])) << cells[i];
  EXPECT_TRUE(std::isnan(Parse({"1.5"}, '.', 0, test::Guard::kBefore)[0]));
  EXPECT_EQ(Parse({"1e+01"}, '.', kDecimalsLead - 5, test::Guard::kBefore)[0],
            10);
}

}  // namespace
}  // namespace headrace
