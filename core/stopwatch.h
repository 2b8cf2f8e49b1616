#ifndef HEADRACE_CORE_STOPWATCH_H_
#define HEADRACE_CORE_STOPWATCH_H_

#include <chrono>

namespace headrace::internal {

// Wall time since construction.
class Stopwatch {
 public:
  double Seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         start_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point start_ =
      std::chrono::steady_clock::now();
};

}  // namespace headrace::internal

#endif  // HEADRACE_CORE_STOPWATCH_H_
