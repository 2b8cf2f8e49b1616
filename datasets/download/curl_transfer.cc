#include "headrace/datasets/download/curl_transfer.h"

#include <curl/curl.h>

#include <chrono>
#include <string>
#include <utility>
#include "headrace/datasets/storage/curl_handle.h"

namespace headrace {
namespace {

using Clock = std::chrono::steady_clock;

struct Exchange {
  bool Begin() {
    if (std::exchange(began, true)) return true;
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    return receiver.Begin(static_cast<int>(status),
                          internal::CurlHeader(curl, "Content-Range"),
                          internal::CurlHeader(curl, "Content-Length"));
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
  const internal::CurlHandle handle = internal::NewCurl();
  if (handle == nullptr) return absl::InternalError("libcurl does not start");
  CURL* const curl = handle.get();
  Exchange exchange{curl, receiver,
                    std::chrono::duration<double>(request.timeout)};
  char message[CURL_ERROR_SIZE] = "";

  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  internal::SetUpCurl(curl);
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Exchange::OnBytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, Exchange::OnTick);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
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
  return {internal::MayPass(code) ? absl::StatusCode::kUnavailable
                                  : absl::StatusCode::kUnknown,
          *message != '\0' ? message : curl_easy_strerror(code)};
}

}  // namespace headrace
