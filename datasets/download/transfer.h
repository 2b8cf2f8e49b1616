// One HTTP GET, which is all that a download needs of a network library.
// Retries, resuming and checks are the same whichever library it is.

#ifndef HEADRACE_DATASETS_DOWNLOAD_TRANSFER_H_
#define HEADRACE_DATASETS_DOWNLOAD_TRANSFER_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "headrace/core/status.h"

namespace headrace {

struct Request {
  std::string url;
  int64_t offset = 0;  // If positive, ask for the range from here on.
  // The seconds to wait for a connection, or for more bytes.
  double timeout = 0;
};

// A method that returns false asks the transfer to stop.
class Receiver {
 public:
  virtual ~Receiver() = default;

  // Called once, after any redirects. A header that is absent is empty.
  virtual bool Begin(int http_status, std::string_view content_range,
                     std::string_view content_length) = 0;

  // The next bytes of the body, as sent. May be called with none at any time,
  // to ask whether to go on waiting.
  virtual bool Take(std::string_view bytes) = 0;
};

// Follows redirects, uses the environment's proxies and verifies TLS. Fails
// with kUnavailable if another try may help, as after a cut or a time-out, and
// with kCancelled to end the whole download. Any other code moves on to the
// next mirror.
using Transfer = std::function<absl::Status(const Request&, Receiver&)>;

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DOWNLOAD_TRANSFER_H_
