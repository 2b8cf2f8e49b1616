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
                                    "0e+00",
                                    "1e3",
                                    "2.5E-7",
                                    "1e-250",
                                    "9999999999999999999e+250",
                                    "7.e007"};
  for (int i = 0; i < 10000; ++i) {
    // Short cells are parsed in groups, among which a few are long.
    const bool is_short = i >= 5000 && random.Chance(0.9);
    std::string cell;
    for (size_t digits = 1 + random.Below(is_short ? 8 : 19); digits > 0;
         --digits)
      cell += static_cast<char>('0' + random.Below(10));
    if (random.Chance(0.8)) cell.insert(random.Below(cell.size() + 1), ".");
    const int exponent = static_cast<int>(random.Below(501)) - 250;
    if (!is_short && random.Chance(0.3))
      cell += random.Chance(0.5) ? absl::StrFormat("e%+03d", exponent)
                                 : absl::StrFormat("E%d", exponent / 20);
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
                                          "1e",
                                          "1e-",
                                          "1e251",
                                          "1e0001",
                                          "1e1e1",
                                          "1e+-1",
                                          "1e1.",
                                          "1e\xb1",
                                          "NA",
                                          "\xb1",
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
  for (const std::string& cell : cells) {
    std::vector<std::string> group(64, "-1");
    group.back() = cell;
    const std::vector<double> mixed = Parse(group, '.');
    EXPECT_TRUE(std::isnan(mixed.back())) << cell;
    EXPECT_EQ(std::ranges::count(mixed, -1), 63) << cell;
  }
  EXPECT_EQ(
      Parse(std::vector<std::string>(64, "1"), '.', 0, test::Guard::kBefore)
          .back(),
      1);
  EXPECT_TRUE(std::isnan(Parse({"1.5"}, '.', 0, test::Guard::kBefore)[0]));
  EXPECT_EQ(Parse({"1e+001"}, '.', kDecimalsLead - 6, test::Guard::kBefore)[0],
            10);
}

}  // namespace
}  // namespace headrace
