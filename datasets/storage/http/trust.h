#ifndef HEADRACE_DATASETS_STORAGE_HTTP_TRUST_H_
#define HEADRACE_DATASETS_STORAGE_HTTP_TRUST_H_

#include <curl/curl.h>

#include <string>

namespace headrace::internal {

// The authorities that servers and proxies are verified against. libcurl's own
// default lies where it was built, and it parses a bundle for every handle.
struct Trust {
  // An empty `bundle` means the environment's, or else the system's.
  explicit Trust(std::string bundle);

  // This object must outlive the handle's next transfer.
  void Install(CURL* curl);

  std::string bundle, folders;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_HTTP_TRUST_H_
