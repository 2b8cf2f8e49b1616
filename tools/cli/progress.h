#ifndef HEADRACE_TOOLS_CLI_PROGRESS_H_
#define HEADRACE_TOOLS_CLI_PROGRESS_H_

#include <chrono>
#include <cstdint>
#include <string>

namespace headrace::cli {

// A line on standard error that counts `unit`, if that is a terminal and the
// work takes a while. It is gone when this is.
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
  bool shown_ = false;
  const std::chrono::steady_clock::time_point start_ =
      std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point last_ = start_;
};

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_PROGRESS_H_
