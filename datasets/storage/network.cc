#include "headrace/datasets/storage/network.h"

#include <curl/curl.h>

#include <mutex>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "headrace/core/fork.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/stopwatch.h"
#include "headrace/datasets/storage/curl_handle.h"
#include "headrace/datasets/storage/http_client.h"

namespace headrace {
namespace {

using internal::CurlHandle;
using internal::HttpRequest;
using internal::HttpResponse;

// Idle handles, each with its open connections.
class Handles {
 public:
  CurlHandle Take() {
    {
      const internal::ForkSafeLock lock(mutex_);
      // A forked child must neither use nor close its parent's connections.
      if (std::exchange(generation_, internal::ForkGeneration()) !=
          internal::ForkGeneration())
        idle_.clear();
      if (!idle_.empty()) {
        CurlHandle handle(idle_.back(), curl_easy_cleanup);
        idle_.pop_back();
        return handle;
      }
    }
    return internal::NewCurl();
  }

  void Return(CurlHandle handle) {
    constexpr size_t kMostIdle = 256;
    curl_easy_reset(handle.get());
    const internal::ForkSafeLock lock(mutex_);
    if (idle_.size() < kMostIdle) idle_.push_back(handle.release());
  }

 private:
  std::mutex mutex_;
  std::vector<CURL*> idle_;
  uint32_t generation_ = 0;
};

struct Exchange {
  static size_t OnBytes(char* bytes, size_t /*one*/, size_t count, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    exchange.silence = {};
    try {
      exchange.body.append(bytes, count);
    } catch (const std::bad_alloc&) {
      exchange.stop = absl::ResourceExhaustedError("out of memory");
    }
    return exchange.stop.ok() &&
                   std::ssize(exchange.body) <= exchange.request.most_bytes
               ? count
               : CURL_WRITEFUNC_ERROR;
  }

  static int OnTick(void* self, curl_off_t, curl_off_t, curl_off_t,
                    curl_off_t) {
    auto& exchange = *static_cast<Exchange*>(self);
    exchange.stop.Update(internal::InterruptScope::Check());
    if (exchange.silence.Seconds() > exchange.request.timeout)
      exchange.stop.Update(absl::UnavailableError(absl::StrCat(
          "timed out: nothing came for ", exchange.request.timeout, " s")));
    return exchange.stop.ok() ? 0 : 1;
  }

  const HttpRequest& request;
  std::string& body;
  internal::Stopwatch silence;
  absl::Status stop;
};

absl::StatusOr<HttpResponse> Get(const HttpRequest& request) {
  Handles& handles = *internal::MakeOnce([] { return new Handles(); });
  CurlHandle handle = handles.Take();
  if (handle == nullptr) return absl::InternalError("libcurl does not start");
  CURL* const curl = handle.get();
  curl_slist* headers = nullptr;
  const absl::Cleanup release = [&] {
    handles.Return(std::move(handle));
    curl_slist_free_all(headers);
  };
  for (const std::string& header : request.headers) {
    curl_slist* const longer = curl_slist_append(headers, header.c_str());
    if (longer == nullptr) return absl::ResourceExhaustedError("out of memory");
    headers = longer;
  }

  HttpResponse response;
  constexpr int64_t kMostReserved = 16 << 20;
  if (request.most_bytes <= kMostReserved)
    response.body.reserve(request.most_bytes);
  Exchange exchange{request, response.body};
  internal::SetUpCurl(curl);
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 128L << 10);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Exchange::OnBytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, Exchange::OnTick);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &exchange);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (!request.certificates.empty())
    curl_easy_setopt(curl, CURLOPT_CAINFO, request.certificates.c_str());
  if (request.avoids_proxy) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (request.signer) {
    curl_easy_setopt(
        curl, CURLOPT_AWS_SIGV4,
        absl::StrCat("aws:amz:", request.signer->region, ":s3").c_str());
    curl_easy_setopt(curl, CURLOPT_USERNAME, request.signer->key.c_str());
    curl_easy_setopt(curl, CURLOPT_PASSWORD, request.signer->secret.c_str());
  }

  const CURLcode code = curl_easy_perform(curl);
  ABSL_RETURN_IF_ERROR(exchange.stop);
  if (code != CURLE_OK && std::ssize(response.body) <= request.most_bytes) {
    // In mid-run a server may be restarting, or a name service busy.
    const bool may_pass =
        internal::MayPass(code) || code == CURLE_COULDNT_CONNECT ||
        code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_SSL_CONNECT_ERROR;
    // Not libcurl's longer message, which may quote the URL.
    return absl::Status(
        may_pass ? absl::StatusCode::kUnavailable : absl::StatusCode::kUnknown,
        curl_easy_strerror(code));
  }
  long status = 0;
  const char* redirect = nullptr;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &redirect);
  response.status = static_cast<int>(status);
  response.redirect = redirect != nullptr ? redirect : "";
  response.content_range = internal::CurlHeader(curl, "Content-Range");
  response.etag = internal::CurlHeader(curl, "ETag");
  response.last_modified = internal::CurlHeader(curl, "Last-Modified");
  response.retry_after = internal::CurlHeader(curl, "Retry-After");
  response.bucket_region = internal::CurlHeader(curl, "x-amz-bucket-region");
  return response;
}

}  // namespace

void EnableRemoteStorage() { internal::http_client = Get; }

}  // namespace headrace
