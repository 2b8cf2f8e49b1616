// Shows that digests.txt, with which other CPUs and flags are compared, holds
// the results of every x86 target.
// After a change to the inputs, write it again:
//
//   ./dev bazel run //tests/digests:print_digests >tests/digests/digests.txt

#include "headrace/tests/digests/digests.h"

#include "gtest/gtest.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/simd_test.h"

namespace headrace {
namespace {

HEADRACE_SIMD_SUITE(DigestsTest);

TEST_P(DigestsTest, AreTheStoredOnes) {
  EXPECT_EQ(test::KernelDigests(),
            test::ReadBytes("tests/digests/digests.txt"));
}

}  // namespace
}  // namespace headrace
