#ifndef HEADRACE_TESTS_SUPPORT_WARNINGS_H_
#define HEADRACE_TESTS_SUPPORT_WARNINGS_H_

#include <string>
#include <string_view>
#include <vector>

#include "headrace/core/warning.h"

namespace headrace::test {

// Collects the warnings that one thread at a time gives while it exists, also
// those that earlier tests have had.
class CaughtWarnings {
 public:
  CaughtWarnings()
      : before_(SetWarningHandler(
            [](std::string_view message) { caught_.emplace_back(message); })) {
    internal::ForgetWarnings();
    caught_.clear();
  }
  CaughtWarnings(const CaughtWarnings&) = delete;
  CaughtWarnings& operator=(const CaughtWarnings&) = delete;
  ~CaughtWarnings() { SetWarningHandler(before_); }

  const std::vector<std::string>& messages() const { return caught_; }

 private:
  static inline std::vector<std::string> caught_;
  const WarningHandler before_;
};

}  // namespace headrace::test

#endif  // HEADRACE_TESTS_SUPPORT_WARNINGS_H_
