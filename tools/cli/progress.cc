#include "headrace/tools/cli/progress.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "absl/strings/str_format.h"

namespace headrace::cli {

Progress::Progress(int64_t total, std::string unit)
    : total_(total),
      unit_(std::move(unit)),
      terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (last_shown_ > 0) std::fputs("\r\033[K", stderr);
}

void Progress::Show(int64_t done) {
  if (!terminal_) return;
  const double seconds = stopwatch_.Seconds();
  if (seconds - last_shown_ < 0.2) return;
  last_shown_ = seconds;
  absl::FPrintF(stderr, "\r%d%s %s, %.0f a second\033[K", done,
                total_ > 0 ? absl::StrFormat(" of %d", total_) : "", unit_,
                static_cast<double>(done) / seconds);
}

}  // namespace headrace::cli
