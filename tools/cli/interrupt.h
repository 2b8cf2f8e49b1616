#ifndef HEADRACE_TOOLS_CLI_INTERRUPT_H_
#define HEADRACE_TOOLS_CLI_INTERRUPT_H_

#include <csignal>
#include <iterator>

#include "headrace/core/status.h"

namespace headrace::cli {

// Holds back the signals that end a process, so that files being written can be
// removed first. One that has come is raised again when this goes away. A
// second one is not held. A file past the size limit becomes an error, not a
// signal.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  ~DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;

  // kCancelled once a signal has come.
  absl::Status Check() const;

 private:
  static constexpr int kSignals[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

  struct sigaction before_[std::size(kSignals)] = {};
};

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_INTERRUPT_H_
