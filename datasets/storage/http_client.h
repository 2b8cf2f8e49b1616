// One GET, which is all that remote storage needs of a network library. It is
// looked up at run time, so that only a program that asks for one links it.

#ifndef HEADRACE_DATASETS_STORAGE_HTTP_CLIENT_H_
#define HEADRACE_DATASETS_STORAGE_HTTP_CLIENT_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "headrace/core/status.h"

namespace headrace::internal {

struct HttpRequest {
  // For AWS's signature, version 4.
  struct Signer {
    std::string region, key, secret;
  };

  std::string url;
  std::vector<std::string> headers;  // "Name: value".
  std::optional<Signer> signer;
  std::string certificates;  // A file. Empty means the system's.
  double timeout = 0;
  int64_t most_bytes = 0;  // The transfer stops once the body has more.
  bool avoids_proxy = false;
};

struct HttpResponse {
  int status = 0;
  std::string body;
  // Headers, which are empty if absent.
  std::string content_range, etag, last_modified, retry_after, bucket_region;
  std::string redirect;  // Absolute. It has not been followed.
};

// Any number of threads may call it. It fails with kUnavailable if another try
// may help, and stops for an InterruptScope.
using HttpClient = absl::StatusOr<HttpResponse> (*)(const HttpRequest&);

inline constinit std::atomic<HttpClient> http_client = nullptr;

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_HTTP_CLIENT_H_
