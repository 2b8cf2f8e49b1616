// A fuzz target as a quick, repeatable test, under any compiler.

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/core/status.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/support/files.h"

namespace headrace::fuzz {
namespace {

TEST(Replay, AcceptsEachSeed) {
  for (const std::string& seed : Seeds())
    EXPECT_TRUE(fuzz::Run(seed)) << Quoted(seed);
}

TEST(Replay, SurvivesDamagedSeedsAndPastFindings) {
  const std::vector<std::string> seeds = Seeds();
  RandomStream random(0);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string input = seeds[round % seeds.size()];
    // Headers are at the start, so short distances are likelier.
    const size_t at = random.Below(1 + random.Below(input.size()));
    if (random.Chance(0.2)) {
      input.resize(at);
    } else {
      input.replace(at, random.Below(3), random.Below(3),
                    static_cast<char>(random.Bits()));
    }
    refused += !fuzz::Run(input);
  }
  EXPECT_GT(refused, 0);

  const char* findings = std::getenv("HEADRACE_FINDINGS");
  if (findings == nullptr) return;
  for (const auto& entry : std::filesystem::directory_iterator(findings))
    fuzz::Run(test::ReadBytes(entry.path()));
}

}  // namespace
}  // namespace headrace::fuzz
