#ifndef HEADRACE_DATASETS_STORAGE_REMOTE_OPTIONS_H_
#define HEADRACE_DATASETS_STORAGE_REMOTE_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "headrace/core/params.h"

namespace headrace {

// For http://, https:// and s3:// names. It holds no secret, so it may be saved
// and shown.
struct RemoteOptions {
  std::optional<std::string> token_variable;
  bool anonymous = false;
  int retries = 8;
  double timeout = 30;
  int64_t remote_cache_bytes = 0;

  // A reader that takes one whole file has no samples to cache.
  void Declare(ParamList& list, bool has_cache = true) {
    list.Optional("token_variable", token_variable,
                  "The environment variable with a bearer token for HTTPS, "
                  "such as 'HF_TOKEN'.")
        .KeywordOnly();
    list.Optional("anonymous", anonymous,
                  "Send S3 no keys, even if there are some.")
        .KeywordOnly();
    list.Optional("retries", retries,
                  "How often a request that may yet succeed is made again, "
                  "with ever longer pauses.")
        .Between(0, 1000)
        .KeywordOnly();
    list.Optional("timeout", timeout,
                  "The seconds to wait for a connection, or for more bytes.")
        .Between(0.001, 86400)
        .KeywordOnly();
    if (!has_cache) return;
    list.Optional("remote_cache_bytes", remote_cache_bytes,
                  "Keep up to this many bytes of remote samples on disk, for "
                  "later epochs, runs and other ranks. 0 keeps none.")
        .AtLeast(0)
        .KeywordOnly();
  }
};

}  // namespace headrace

#endif  // HEADRACE_DATASETS_STORAGE_REMOTE_OPTIONS_H_
