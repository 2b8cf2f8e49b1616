// One streaming HTTP GET, and what its callers need to try it again. Remote
// storage and downloads share this. Only client.h links a network library.

#ifndef HEADRACE_DATASETS_STORAGE_HTTP_TRANSFER_H_
#define HEADRACE_DATASETS_STORAGE_HTTP_TRANSFER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "headrace/core/status.h"

namespace headrace {

struct Request {
  // The keys for AWS's signature, version 4.
  struct Signer {
    std::string region, key, secret;
  };

  // Points the request at `target`. Another origin gets none of its secrets.
  void Redirect(std::string target);

  std::string url;
  int64_t offset = 0, count = 0;  // A `count` of 0 means up to the end.
  // The seconds to wait for the body to start, or for more of it.
  double timeout = 0;
  // The fewest bytes a second that the body may bring, over `timeout` seconds.
  double min_speed = 0;
  std::string if_none_match;
  std::string certificates;   // A file. Empty means the system's.
  std::string secret_header;  // "Name: value".
  std::optional<Signer> signer;
  bool avoids_proxy = false;
};

// A response's status and headers. A header that is absent is empty.
struct Response {
  int status = 0;
  int64_t offset = 0;  // Where the body starts in the object, or -1.
  int64_t size = -1;   // The size of the whole object, if it is stated.
  std::string target;  // Where redirects led, if there were any.
  std::string etag, last_modified, bucket_region, error_code;
  // Whether the object is older than the second that `last_modified` names.
  bool is_settled = false;
  double pause = 0;  // The seconds that Retry-After or RateLimit asks for.
};

// A method that returns false ends the transfer, which is no error.
class Receiver {
 public:
  virtual ~Receiver() = default;

  // Called once, after any redirects.
  virtual bool Begin(const Response& response) = 0;

  // The next bytes of the body. May be called with none at any time, to ask
  // whether to go on waiting.
  virtual bool Take(std::string_view bytes) = 0;
};

// A transfer fails with kUnavailable if another try may help, kAborted if it
// gets no connection, kDeadlineExceeded if it is slower than `min_speed`, and
// kCancelled for an InterruptScope.
using Transfer = std::function<absl::Status(const Request&, Receiver&)>;

namespace internal {

// A server that asks for a pause of more seconds is not waited for.
inline constexpr double kLongestPause = 600;

// The error for an unwanted response. It is kUnavailable if a retry may help.
absl::Status Refusal(const Response& response, std::string message);

// Waits before a retry: about `first` seconds, doubled for each earlier
// `attempt`. An error from `check`, which is called often, ends the wait.
absl::Status Backoff(double first, int attempt,
                     absl::FunctionRef<absl::Status()> check);

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_HTTP_TRANSFER_H_
