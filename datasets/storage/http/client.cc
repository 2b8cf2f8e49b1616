#include "headrace/datasets/storage/http/client.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/version.h"
#include "headrace/datasets/storage/http/pool.h"
#include "headrace/datasets/storage/http/trust.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

const char* Header(CURL* curl, const char* name) {
  curl_header* header = nullptr;
  return curl_easy_header(curl, name, 0, CURLH_HEADER, /*request=*/-1,
                          &header) == CURLHE_OK
             ? header->value
             : "";
}

// The seconds until a spent quota is renewed. Drafts of the standard write
// `"name";r=0;t=55`, or `remaining=0, reset=55`, or a header for each.
double QuotaPause(CURL* curl, bool is_refused) {
  const std::string text = absl::StrCat(
      Header(curl, "RateLimit"), ";r=", Header(curl, "RateLimit-Remaining"),
      ";t=", Header(curl, "RateLimit-Reset"));
  uint32_t remaining = is_refused ? 0 : 1, number = 0, pause = 0;
  for (const std::string_view item :
       absl::StrSplit(text, absl::ByAnyChar(",; "))) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(item, '=');
    if (!absl::SimpleAtoi(parts.second, &number)) continue;
    if (parts.first == "r" || parts.first == "remaining") remaining = number;
    if (remaining == 0 && (parts.first == "t" || parts.first == "reset"))
      pause = std::max(pause, number);
  }
  return pause;
}

Response ResponseOf(CURL* curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  Response response = {.status = static_cast<int>(status),
                       .etag = Header(curl, "ETag"),
                       .last_modified = Header(curl, "Last-Modified"),
                       .bucket_region = Header(curl, "x-amz-bucket-region"),
                       .error_code = Header(curl, "X-Error-Code")};
  std::string_view size = Header(curl, "Content-Length");
  if (status == 206 || status == 416) {
    const std::vector<std::string_view> range =
        absl::StrSplit(Header(curl, "Content-Range"), absl::ByAnyChar(" -/"));
    if (range.size() != 4 || !absl::SimpleAtoi(range[1], &response.offset))
      response.offset = -1;
    size = range.back();
  }
  if (!absl::SimpleAtoi(size, &response.size)) response.size = -1;

  // A date is measured by the server's clock, which may differ from ours.
  const auto seconds_until = [curl](const char* date) {
    const time_t then = curl_getdate(date, nullptr),
                 now = curl_getdate(Header(curl, "Date"), nullptr);
    return then < 0 ? 0 : std::difftime(then, now < 0 ? time(nullptr) : now);
  };
  response.is_settled = seconds_until(response.last_modified.c_str()) < -1;
  const char* const retry = status >= 400 ? Header(curl, "Retry-After") : "";
  if (!absl::SimpleAtod(retry, &response.pause))
    response.pause = seconds_until(retry);
  response.pause = std::fmax(response.pause, QuotaPause(curl, status == 429));
  return response;
}

absl::Status Failure(CURLcode code, const Trust& trust) {
  // libcurl's longer message may quote the URL.
  const char* const cause = curl_easy_strerror(code);
  switch (code) {
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_SSL_CONNECT_ERROR:
      return absl::AbortedError(cause);
    case CURLE_PARTIAL_FILE:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
      return absl::UnavailableError(cause);
    case CURLE_OUT_OF_MEMORY:
      return absl::UnavailableError(
          "out of file descriptors or memory; raise `ulimit -n`");
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return absl::UnknownError(absl::StrCat(
          cause, "; the trusted certificates are ", Printable(trust.bundle),
          ", and SSL_CERT_FILE or SSL_CERT_DIR names others"));
    default:
      return absl::UnknownError(cause);
  }
}

// One request and its response.
class Exchange {
 public:
  Exchange(const Request& request, Receiver& receiver, bool is_redirected)
      : request_(request), receiver_(receiver), is_redirected_(is_redirected) {}

  // Returns where the response redirects, or nothing.
  absl::StatusOr<std::string> Run() {
    Trust trust(request_.certificates);
    std::optional<HandlePool::Handle> handle;
    while (!(handle = pool_.TryTake(host_, trust.bundle + trust.folders))) {
      ABSL_RETURN_IF_ERROR(InterruptScope::Check());
      if (!receiver_.Take({})) return "";
    }
    curl_slist* headers = nullptr;
    const absl::Cleanup release = [&] {
      pool_.Return(*std::move(handle));
      curl_slist_free_all(headers);
    };
    if ((curl_ = handle->curl) == nullptr)
      return Failure(CURLE_FAILED_INIT, trust);
    for (const std::string& line : HeaderLines()) {
      curl_slist* const longer = curl_slist_append(headers, line.c_str());
      if (longer == nullptr) return Failure(CURLE_OUT_OF_MEMORY, trust);
      headers = longer;
    }
    curl_easy_setopt(curl_, CURLOPT_HTTPHEADER, headers);
    trust.Install(curl_);
    SetOptions();
    silence_ = {};

    const CURLcode code = curl_easy_perform(curl_);
    if (stop_) return stop_->ok() ? absl::StatusOr<std::string>("") : *stop_;
    if (code != CURLE_OK) return Failure(code, trust);
    Begin();  // A response may have no body.
    const char* target = nullptr;
    if (follows_) curl_easy_getinfo(curl_, CURLINFO_REDIRECT_URL, &target);
    if (follows_ && target == nullptr)
      return Failure(CURLE_URL_MALFORMAT, trust);
    return follows_ ? target : "";
  }

 private:
  std::vector<std::string> HeaderLines() const {
    const int64_t first = request_.offset, count = request_.count;
    std::vector<std::string> lines;
    if (first > 0 || count > 0)
      lines.push_back(
          absl::StrCat("Range: bytes=", first, "-",
                       count > 0 ? absl::StrCat(first + count - 1) : ""));
    if (!request_.if_none_match.empty())
      lines.push_back("If-None-Match: " + request_.if_none_match);
    if (!request_.secret_header.empty())
      lines.push_back(request_.secret_header);
    return lines;
  }

  void SetOptions() {
    const auto set = [this](CURLoption option, auto value) {
      curl_easy_setopt(curl_, option, value);
    };
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_USERAGENT, absl::StrCat("headrace/", kVersion).c_str());
    set(CURLOPT_MAXCONNECTS, HandlePool::kConnectionsEach);
    set(CURLOPT_BUFFERSIZE, 128L << 10);
    set(CURLOPT_WRITEFUNCTION, OnBytes);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, OnTick);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
    if (request_.avoids_proxy) set(CURLOPT_PROXY, "");
    if (const auto& signer = request_.signer) {
      set(CURLOPT_AWS_SIGV4,
          absl::StrCat("aws:amz:", signer->region, ":s3").c_str());
      set(CURLOPT_USERNAME, signer->key.c_str());
      set(CURLOPT_PASSWORD, signer->secret.c_str());
    }
  }

  void Begin() {
    if (std::exchange(began_, true)) return;
    Response response = ResponseOf(curl_);
    if (response.pause > 0 && response.pause <= kLongestPause)
      pool_.Pause(host_, response.pause);
    // A request to a bucket in another region must be signed anew.
    follows_ = response.status / 100 == 3 && response.status != 304 &&
               *Header(curl_, "Location") != '\0' &&
               (!request_.signer || response.bucket_region.empty() ||
                response.bucket_region == request_.signer->region);
    if (is_redirected_) response.target = request_.url;
    if (!follows_ && !receiver_.Begin(response)) stop_ = absl::OkStatus();
    window_ = {};
  }

  void Take(std::string_view bytes) {
    Begin();
    if (follows_ || stop_) return;  // A redirect's body counts as silence.
    if (!receiver_.Take(bytes)) stop_ = absl::OkStatus();
    silence_ = {};
    window_bytes_ += std::ssize(bytes);
  }

  // libcurl's own test of speed averages over several seconds, and fires late.
  void Tick(bool is_complete) {
    const double timeout = request_.timeout, seconds = window_.Seconds();
    if (absl::Status status = InterruptScope::Check(); !status.ok()) {
      stop_ = std::move(status);
    } else if (!receiver_.Take({})) {
      stop_ = absl::OkStatus();
    } else if (silence_.Seconds() > timeout) {
      stop_ = absl::UnavailableError(
          absl::StrCat("timed out: nothing came for ", timeout, " s"));
    } else if (seconds - silence_.Seconds() > timeout && began_ &&
               !is_complete) {
      const double speed =
          static_cast<double>(std::exchange(window_bytes_, 0)) / seconds;
      window_ = {};
      if (speed < request_.min_speed)
        stop_ = absl::DeadlineExceededError(
            absl::StrCat("timed out: too slow, at ", std::llround(speed),
                         " bytes a second"));
    }
  }

  static size_t OnBytes(char* bytes, size_t /*one*/, size_t count, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      exchange.Take({bytes, count});
    } catch (const std::bad_alloc&) {
      exchange.stop_ = absl::ResourceExhaustedError("out of memory");
    }
    return exchange.stop_ ? CURL_WRITEFUNC_ERROR : count;
  }

  static int OnTick(void* self, curl_off_t total, curl_off_t done, curl_off_t,
                    curl_off_t) {
    auto& exchange = *static_cast<Exchange*>(self);
    if (!exchange.stop_) exchange.Tick(done == total);
    return exchange.stop_ ? 1 : 0;
  }

  const Request& request_;
  Receiver& receiver_;
  const bool is_redirected_;
  const std::string_view host_ = SplitUrl(request_.url).host;
  HandlePool& pool_ = HandlePool::OfThisProcess();
  CURL* curl_ = nullptr;
  bool began_ = false, follows_ = false;
  Stopwatch silence_, window_;
  int64_t window_bytes_ = 0;
  std::optional<absl::Status> stop_;  // OK if the receiver has asked for it.
};

}  // namespace

absl::Status HttpGet(const Request& request, Receiver& receiver) {
  constexpr int kMostRedirects = 10;
  Request next = request;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    ABSL_ASSIGN_OR_RETURN(std::string target,
                          Exchange(next, receiver, redirects > 0).Run());
    if (target.empty()) return absl::OkStatus();
    next.Redirect(std::move(target));
  }
  return absl::UnknownError("it is redirected without end");
}

}  // namespace headrace::internal
