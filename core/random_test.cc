#include "headrace/core/random.h"

#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/digest.h"
#include "headrace/core/permutation.h"

namespace headrace {
namespace {

TEST(RandomStream, IsSplitMix64) {
  RandomStream random(1234567);
  EXPECT_EQ(random.Bits(), 6457827717110365317u);
  EXPECT_EQ(random.Bits(), 3203168211198807973u);
}

TEST(RandomStream, ForksDependOnEveryWordAndItsPlace) {
  std::set<uint64_t> seen;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    for (uint64_t a = 0; a < 12; ++a) {
      for (uint64_t b = 0; b < 12; ++b)
        EXPECT_TRUE(seen.insert(RandomStream(seed).Fork({a, b}).Bits()).second);
    }
  }
}

template <class Draw>
void ExpectMoments(double mean, double variance, Draw draw) {
  constexpr int kCount = 40'000;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < kCount; ++i) {
    const double x = draw() - mean;
    sum += x;
    squares += x * x;
  }
  EXPECT_NEAR(sum / kCount, 0, 4 * std::sqrt(variance / kCount));
  EXPECT_NEAR(squares / kCount, variance, 0.04 * variance);
}

TEST(RandomStream, DistributionsHaveTheirMoments) {
  RandomStream random(5);
  ExpectMoments(4, 80.0 / 12,
                [&] { return static_cast<double>(random.Below(9)); });
  ExpectMoments(1, 16.0 / 12, [&] { return random.Uniform(-1, 3); });
  ExpectMoments(0, 1, [&] { return random.Normal(); });
  ExpectMoments(0, std::pow(std::log(16.0), 2) / 12,
                [&] { return std::log(random.LogUniform(0.25, 4)); });
  ExpectMoments(0.5, 1 / 5.6, [&] { return random.Beta(0.2, 0.2); });
  ExpectMoments(2.0 / 7, 10.0 / 392, [&] { return random.Beta(2, 5); });
}

TEST(PortableMath, IsCloseToTheLibrarys) {
  RandomStream random(6);
  for (int i = 0; i < 5000; ++i) {
    const double x = random.Uniform(-1, 1) * (i % 2 == 0 ? 700 : 1);
    ASSERT_DOUBLE_EQ(PortableExp(x), std::exp(x));
    ASSERT_DOUBLE_EQ(PortableLog(std::exp(x)), std::log(std::exp(x)));
  }
}

TEST(Permutation, VisitsEachIndexOnce) {
  for (const int64_t size : {1, 2, 3, 255, 256, 257, 1000, 60'000}) {
    const Permutation shuffle(size, RandomStream(size));
    std::vector<int> visits(size);
    for (int64_t i = 0; i < size; ++i) ++visits.at(shuffle[i]);
    EXPECT_EQ(visits, std::vector<int>(size, 1));
  }
}

TEST(Permutation, FillsWithTheValueOfEachPosition) {
  for (const int64_t size :
       {int64_t{1}, int64_t{7}, int64_t{257}, int64_t{1} << 62}) {
    const Permutation shuffle(size, RandomStream(size));
    for (int64_t count = 0; count <= std::min<int64_t>(size, 40); ++count) {
      const int64_t first = size - count;
      std::vector<int64_t> values(count, -1);
      shuffle.Fill(first, absl::MakeSpan(values));
      for (int64_t i = 0; i < count; ++i)
        ASSERT_EQ(values[i], shuffle[first + i]) << size << ", " << count;
    }
  }
}

TEST(Permutation, GivesEachOrderOfFourEquallyOften) {
  std::map<int64_t, int> counts;
  for (uint64_t key = 0; key < 12'000; ++key) {
    const Permutation shuffle(4, RandomStream(key).Fork({1}));
    ++counts[shuffle[0] * 16 + shuffle[1] * 4 + shuffle[2]];
  }
  ASSERT_EQ(counts.size(), 24u);
  double chi_square = 0;
  for (const auto& [order, count] : counts)
    chi_square += (count - 500.0) * (count - 500.0) / 500;
  EXPECT_LT(chi_square, 50);  // p = 0.001 at 23 degrees of freedom.
}

// Samples that are near in the order, or a whole step of 1,024 ranks apart,
// must be independent, in their high digits and in their low ones.
TEST(Permutation, MixesABillionWell) {
  constexpr int64_t kSize = 1'000'000'000;
  constexpr int kBins = 16;
  constexpr int kCount = 51'200;
  const Permutation shuffle(kSize, RandomStream(9));
  for (const int64_t lag : {1, 31'623, 1024 * 256}) {
    std::vector<int> high(kBins * kBins);
    std::vector<int> low(kBins * kBins);
    for (int64_t i = 0; i < kCount; ++i) {
      const int64_t a = shuffle[2 * i];
      const int64_t b = shuffle[2 * i + lag];
      ++high[a / (kSize / kBins) * kBins + b / (kSize / kBins)];
      ++low[a % kBins * kBins + b % kBins];
    }
    for (const std::vector<int>& counts : {high, low}) {
      double chi_square = 0;
      for (const int count : counts)
        chi_square += (count - 200.0) * (count - 200.0) / 200;
      EXPECT_NEAR(chi_square, 255, 80) << "lag " << lag;
    }
  }
}

TEST(Digest, DependsOnContentAndOnItsSplit) {
  const std::set<uint64_t> values = {Digest().value(), Digest().Add("").value(),
                                     Digest().Add("abcdefghi").value(),
                                     Digest().Add("abcdefghj").value(),
                                     Digest().Add("abcdefgh").Add("i").value()};
  EXPECT_EQ(values.size(), 5u);
}

}  // namespace
}  // namespace headrace
