#include "headrace/tests/support/status_matchers.h"

#include <stdexcept>

namespace headrace::test {

testing::AssertionResult IsOk(const absl::Status& status) {
  return status.ok() ? testing::AssertionSuccess()
                     : testing::AssertionFailure() << status;
}

testing::AssertionResult IsError(
    const absl::Status& status, absl::StatusCode code,
    std::initializer_list<std::string_view> parts) {
  if (status.code() != code)
    return testing::AssertionFailure()
           << "wanted " << code << ", got " << status;
  for (const std::string_view part : parts) {
    if (status.message().find(part) == std::string_view::npos) {
      return testing::AssertionFailure()
             << "no \"" << part << "\" in " << status;
    }
  }
  return testing::AssertionSuccess();
}

void ThrowStatus(const absl::Status& status) {
  throw std::runtime_error(status.ToString());
}

}  // namespace headrace::test
