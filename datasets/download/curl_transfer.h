#ifndef HEADRACE_DATASETS_DOWNLOAD_CURL_TRANSFER_H_
#define HEADRACE_DATASETS_DOWNLOAD_CURL_TRANSFER_H_

#include "headrace/datasets/download/transfer.h"

namespace headrace {

// A Transfer on libcurl. Certificates
// come from CURL_CA_BUNDLE or SSL_CERT_FILE, or else from the system.
absl::Status CurlTransfer(const Request& request, Receiver& receiver);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DOWNLOAD_CURL_TRANSFER_H_
