#ifndef HEADRACE_TOOLS_CLI_PROGRESS_H_
#define HEADRACE_TOOLS_CLI_PROGRESS_H_

#include <cstdint>
#include <string>

#include "headrace/core/stopwatch.h"

namespace headrace::cli {

// A progress line on standard error that counts `unit`. It shows only if
// standard error is a terminal and the work takes a while. The destructor
// erases it.
class Progress {
 public:
  explicit Progress(int64_t total, std::string unit = "samples");
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void Show(int64_t done);

 private:
  const int64_t total_;
  const std::string unit_;
  const bool terminal_;
  const internal::Stopwatch stopwatch_;
  double last_shown_ = 0;  // In seconds; 0 if the line was never shown.
};

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_PROGRESS_H_
