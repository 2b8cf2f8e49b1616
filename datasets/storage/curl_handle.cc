#include "headrace/datasets/storage/curl_handle.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "headrace/core/fork.h"
#include "headrace/core/version.h"

namespace headrace::internal {
namespace {

// Finds the CA certificates. libcurl's default path for them is fixed when it
// is built, and is wrong once the library has been moved.
const char* CertificateBundle() {
  for (const char* variable : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const char* path = std::getenv(variable);
        path != nullptr && *path != '\0')
      return path;
  }
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt",
                           "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return nullptr;
}

}  // namespace

CurlHandle NewCurl() {
  const CURLcode started =
      MakeOnce([] { return curl_global_init(CURL_GLOBAL_DEFAULT); });
  return {started == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup};
}

void SetUpCurl(CURL* curl) {
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT,
                   absl::StrCat("headrace/", kVersion).c_str());
  if (const char* bundle = CertificateBundle())
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
}

std::string CurlHeader(CURL* curl, const char* name) {
  curl_header* header = nullptr;
  return curl_easy_header(curl, name, 0, CURLH_HEADER, /*request=*/-1,
                          &header) == CURLHE_OK
             ? header->value
             : "";
}

bool MayPass(CURLcode code) {
  return code == CURLE_PARTIAL_FILE || code == CURLE_OPERATION_TIMEDOUT ||
         code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
         code == CURLE_GOT_NOTHING || code == CURLE_HTTP2 ||
         code == CURLE_HTTP2_STREAM;
}

}  // namespace headrace::internal
