#ifndef HEADRACE_TESTS_SUPPORT_SIMD_TEST_H_
#define HEADRACE_TESTS_SUPPORT_SIMD_TEST_H_

#include <string>

#include "gtest/gtest.h"
#include "headrace/kernels/simd/target.h"

namespace headrace::test {

// Runs each TEST_P once per compiled SIMD target, which ends the test's name. A
// target that this CPU lacks shows as skipped.
class SimdTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (const absl::Status status = SetSimdTarget(GetParam()); !status.ok())
      GTEST_SKIP() << status.message();
  }
  void TearDown() override { SetSimdTarget("").IgnoreError(); }
};

}  // namespace headrace::test

// Declares the suite `Name`, for TEST_P(Name, ...).
#define HEADRACE_SIMD_SUITE(Name)                                       \
  class Name : public ::headrace::test::SimdTest {};                    \
  INSTANTIATE_TEST_SUITE_P(                                             \
      Simd, Name, testing::ValuesIn(::headrace::CompiledSimdTargets()), \
      [](const auto& target) { return target.param; })

#endif  // HEADRACE_TESTS_SUPPORT_SIMD_TEST_H_
