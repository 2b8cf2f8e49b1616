#include "headrace/datasets/download/curl_transfer.h"

#include <curl/curl.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>

#include "headrace/core/fork.h"
#include "headrace/core/version.h"

namespace headrace {
namespace {

using Clock = std::chrono::steady_clock;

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

bool MayPass(CURLcode code) {
  return code == CURLE_PARTIAL_FILE || code == CURLE_OPERATION_TIMEDOUT ||
         code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
         code == CURLE_GOT_NOTHING || code == CURLE_HTTP2 ||
         code == CURLE_HTTP2_STREAM;
}

struct Exchange {
  std::string Header(const char* name) const {
    curl_header* header = nullptr;
    return curl_easy_header(curl, name, 0, CURLH_HEADER, /*request=*/-1,
                            &header) == CURLHE_OK
               ? header->value
               : "";
  }

  bool Begin() {
    if (std::exchange(began, true)) return true;
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return receiver.Begin(static_cast<int>(status), Header("Content-Range"),
                          Header("Content-Length"));
  }

  static size_t OnBytes(char* bytes, size_t, size_t count, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    const bool wanted =
        exchange.Begin() && exchange.receiver.Take({bytes, count});
    exchange.last_news = Clock::now();
    return wanted ? count : CURL_WRITEFUNC_ERROR;
  }

  // Detects a stall here, because libcurl's own test averages over several
  // seconds and so fires late.
  static int OnTick(void* self, curl_off_t, curl_off_t, curl_off_t,
                    curl_off_t) {
    auto& exchange = *static_cast<Exchange*>(self);
    exchange.stalled = Clock::now() - exchange.last_news > exchange.timeout;
    return exchange.stalled || !exchange.receiver.Take({}) ? 1 : 0;
  }

  CURL* curl;
  Receiver& receiver;
  std::chrono::duration<double> timeout;
  Clock::time_point last_news = Clock::now();
  bool began = false;
  bool stalled = false;
};

}  // namespace

absl::Status CurlTransfer(const Request& request, Receiver& receiver) {
  const CURLcode started =
      internal::MakeOnce([] { return curl_global_init(CURL_GLOBAL_DEFAULT); });
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(
      started == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup);
  if (handle == nullptr) return absl::InternalError("libcurl does not start");
  CURL* const curl = handle.get();
  Exchange exchange{curl, receiver,
                    std::chrono::duration<double>(request.timeout)};
  char message[CURL_ERROR_SIZE] = "";

  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT,
                   absl::StrCat("headrace/", kVersion).c_str());
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Exchange::OnBytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, Exchange::OnTick);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (const char* bundle = CertificateBundle())
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
  // Not CURLOPT_RESUME_FROM, which fails if the server ignores ranges.
  if (request.offset > 0)
    curl_easy_setopt(curl, CURLOPT_RANGE,
                     absl::StrCat(request.offset, "-").c_str());

  const CURLcode code = curl_easy_perform(curl);
  if (exchange.stalled)
    return absl::UnavailableError(
        absl::StrCat("timed out: nothing came for ", request.timeout, " s"));
  if (code == CURLE_OK) exchange.Begin();  // For a response without a body.
  if (code == CURLE_OK || code == CURLE_WRITE_ERROR ||
      code == CURLE_ABORTED_BY_CALLBACK)
    return absl::OkStatus();
  return {MayPass(code) ? absl::StatusCode::kUnavailable
                        : absl::StatusCode::kUnknown,
          *message != '\0' ? message : curl_easy_strerror(code)};
}

}  // namespace headrace
