#ifndef HEADRACE_TOOLS_CLI_INTERRUPT_H_
#define HEADRACE_TOOLS_CLI_INTERRUPT_H_

#include <csignal>
#include <iterator>

#include "headrace/core/interrupt.h"

namespace headrace::cli {

// Defers the signals that end a process, so that files being written can be
// removed first. The destructor raises a deferred signal again. A repeat of the
// signal is not deferred. Writing past the file size limit becomes an error,
// not SIGXFSZ.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  ~DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;

 private:
  static constexpr int kSignals[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

  struct sigaction before_[std::size(kSignals)] = {};
  const internal::InterruptScope
      scope_;  // Stops the work once a signal has come.
};

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_INTERRUPT_H_
