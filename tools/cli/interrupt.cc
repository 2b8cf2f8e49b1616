#include "headrace/tools/cli/interrupt.h"

#include <atomic>

namespace headrace::cli {
namespace {

std::atomic<int> received = 0;

void Receive(int signal) { received = signal; }
bool HasReceived() { return received != 0; }

}  // namespace

DeferredInterrupt::DeferredInterrupt() : scope_(HasReceived) {
  for (size_t i = 0; i < std::size(kSignals); ++i) {
    sigaction(kSignals[i], nullptr, &before_[i]);
    // An ignored signal stays ignored, as under nohup.
    if (before_[i].sa_handler == SIG_IGN) continue;
    struct sigaction action = {};
    action.sa_handler = kSignals[i] == SIGXFSZ ? SIG_IGN : Receive;
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(kSignals[i], &action, nullptr);
  }
}

DeferredInterrupt::~DeferredInterrupt() {
  for (size_t i = 0; i < std::size(kSignals); ++i)
    sigaction(kSignals[i], &before_[i], nullptr);
  if (const int signal = received.exchange(0); signal != 0) std::raise(signal);
}

}  // namespace headrace::cli
