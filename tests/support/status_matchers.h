// Assertions on Status and StatusOr. Abseil's own are not in its prebuilt form.

#ifndef HEADRACE_TESTS_SUPPORT_STATUS_MATCHERS_H_
#define HEADRACE_TESTS_SUPPORT_STATUS_MATCHERS_H_

#include <initializer_list>
#include <string_view>
#include <utility>

#include "gtest/gtest.h"
#include "headrace/core/status.h"

namespace headrace::test {

inline const absl::Status& StatusOf(const absl::Status& status) {
  return status;
}
template <class T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

testing::AssertionResult IsOk(const absl::Status& status);
testing::AssertionResult IsError(const absl::Status& status,
                                 absl::StatusCode code,
                                 std::initializer_list<std::string_view> parts);

// The value, in a helper that cannot return a failure. An error fails the test.
[[noreturn]] void ThrowStatus(const absl::Status& status);
template <class T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) ThrowStatus(result.status());
  return *std::move(result);
}

}  // namespace headrace::test

#define EXPECT_OK(...) \
  EXPECT_TRUE(::headrace::test::IsOk(::headrace::test::StatusOf(__VA_ARGS__)))
#define ASSERT_OK(...) \
  ASSERT_TRUE(::headrace::test::IsOk(::headrace::test::StatusOf(__VA_ARGS__)))

// EXPECT_ERROR(Pad(x, params), kInvalidArgument, "pad: ", "negative"): the
// code, and parts of the message.
#define EXPECT_ERROR(result, code, ...)                                     \
  EXPECT_TRUE(::headrace::test::IsError(::headrace::test::StatusOf(result), \
                                        absl::StatusCode::code,             \
                                        {__VA_ARGS__}))

#endif  // HEADRACE_TESTS_SUPPORT_STATUS_MATCHERS_H_
