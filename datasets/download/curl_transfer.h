#ifndef HEADRACE_DATASETS_DOWNLOAD_CURL_TRANSFER_H_
#define HEADRACE_DATASETS_DOWNLOAD_CURL_TRANSFER_H_

#include "headrace/datasets/storage/http/client.h"

namespace headrace {

// The Transfer to give Download(). Remote storage uses the same client.
inline absl::Status CurlTransfer(const Request& request, Receiver& receiver) {
  return internal::HttpGet(request, receiver);
}

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DOWNLOAD_CURL_TRANSFER_H_
