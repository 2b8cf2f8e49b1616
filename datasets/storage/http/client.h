#ifndef HEADRACE_DATASETS_STORAGE_HTTP_CLIENT_H_
#define HEADRACE_DATASETS_STORAGE_HTTP_CLIENT_H_

#include "headrace/datasets/storage/http/transfer.h"

namespace headrace::internal {

// The Transfer on libcurl, for any number of threads. It follows redirects,
// uses the environment's proxies and verifies TLS. A pause that a server asks
// for holds back every request to it. No error holds a URL.
absl::Status HttpGet(const Request& request, Receiver& receiver);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_HTTP_CLIENT_H_
