// What downloads and remote storage share of libcurl.

#ifndef HEADRACE_DATASETS_STORAGE_CURL_HANDLE_H_
#define HEADRACE_DATASETS_STORAGE_CURL_HANDLE_H_

#include <curl/curl.h>

#include <memory>
#include <string>

namespace headrace::internal {

using CurlHandle = std::unique_ptr<CURL, void (*)(CURL*)>;

// Null if libcurl does not start.
CurlHandle NewCurl();

// For HTTP and HTTPS alone, on any thread, with the system's certificates.
void SetUpCurl(CURL* curl);

// Of the last response. Empty if it has none.
std::string CurlHeader(CURL* curl, const char* name);

// Whether a transfer that began may succeed another time.
bool MayPass(CURLcode code);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_CURL_HANDLE_H_
