#include "headrace/datasets/storage/remote_storage.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/core/digest.h"
#include "headrace/core/environment.h"
#include "headrace/core/interrupt.h"
#include "headrace/core/random.h"
#include "headrace/core/stopwatch.h"
#include "headrace/datasets/storage/aws_profile.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

constexpr int64_t kMostWholeBytes = int64_t{1} << 30;
constexpr int64_t kErrorBytes = 4096;  // Of a body that only explains a status.

// The text of each <tag> in S3's answer. It escapes nothing in the tags that
// are read: keys are asked for with percent signs. So no XML library is needed.
std::vector<std::string_view> TextsOf(std::string_view xml,
                                      std::string_view tag) {
  std::vector<std::string_view> texts =
      absl::StrSplit(xml, absl::StrCat("<", tag, ">"));
  texts.erase(texts.begin());
  for (std::string_view& text : texts) text = text.substr(0, text.find('<'));
  return texts;
}

// A token may travel in the clear only within this machine.
bool IsSafeForToken(std::string_view url) {
  const std::string_view origin = OriginOf(url),
                         host = origin.substr(
                             0, origin.find(':', origin.find("://") + 3));
  return url.starts_with("https://") || host == "http://127.0.0.1" ||
         host == "http://localhost";
}

// At random between half and all of a time that doubles, so that many threads
// do not come back together.
absl::Status Pause(int attempt, double at_least) {
  RandomStream random(
      std::chrono::steady_clock::now().time_since_epoch().count());
  const double seconds =
      std::max(at_least, std::min(std::ldexp(0.1, attempt), 10.0) *
                             random.Uniform(0.5, 1));
  for (const Stopwatch waited; waited.Seconds() < seconds;
       std::this_thread::sleep_for(std::chrono::milliseconds(20)))
    ABSL_RETURN_IF_ERROR(InterruptScope::Check());
  return absl::OkStatus();
}

// What a 200, 206 or 416 says of the range that was asked for.
absl::StatusOr<Piece> ToPiece(HttpResponse response,
                              std::optional<Storage::Range> range) {
  int64_t size = std::ssize(response.body), first = 0;
  if (response.status != 200) {
    const std::vector<std::string_view> parts =
        absl::StrSplit(absl::StripPrefix(response.content_range, "bytes "),
                       absl::ByAnyChar("-/"));
    if (response.status == 416) {
      response.body.clear();
      if (!absl::SimpleAtoi(parts.back(), &size)) size = 0;
    } else if (parts.size() != 3 || !absl::SimpleAtoi(parts[0], &first) ||
               !absl::SimpleAtoi(parts[2], &size) ||
               first != (range ? range->offset : 0) || size <= first) {
      return absl::UnknownError(absl::StrCat("the server sent the range ",
                                             Quoted(response.content_range),
                                             ", which was not asked for"));
    } else if (std::ssize(response.body) <
               std::min(range ? range->count : size, size - first)) {
      return absl::UnavailableError("the body was cut off");
    }
  }
  if (range && (std::ssize(response.body) > range->count ||
                (response.status == 200 && range->offset != 0)))
    return absl::UnknownError(
        "the server ignores ranges, so it cannot serve random access");
  const uint64_t identity =
      Digest()
          .Add(size)
          .Add(response.etag.empty() ? response.last_modified : response.etag)
          .value();
  const auto body =
      std::make_shared<const std::string>(std::move(response.body));
  ABSL_ASSIGN_OR_RETURN(
      Tensor bytes,
      Tensor::Wrap(body->data(), DType::kUInt8, {std::ssize(*body)}, {}, body));
  return Piece{std::move(bytes), size, identity};
}

class RemoteStorage final : public Storage {
 public:
  explicit RemoteStorage(RemoteOptions options)
      : options_(std::move(options)) {}

  absl::Status Load(bool has_buckets) {
    if (http_client == nullptr)
      return absl::FailedPreconditionError(
          "this program cannot read URLs: it must call EnableRemoteStorage(), "
          "of //datasets/storage:network");
    if (options_.token_variable) {
      token_ = internal::FromEnvironment({options_.token_variable->c_str()});
      absl::StripAsciiWhitespace(&token_);
      // It is not quoted, since it may be the token itself.
      if (token_.empty() || !std::ranges::all_of(token_, absl::ascii_isgraph))
        return InvalidArgument(
            "token_variable: it must name an environment variable that holds a "
            "token");
    }
    return has_buckets ? aws_.Load(options_.anonymous) : absl::OkStatus();
  }

  absl::StatusOr<Piece> Read(const std::string& name,
                             std::optional<Range> range) const override {
    return Get(name, "", range);
  }

  absl::StatusOr<std::vector<std::string>> List(
      const std::string& prefix) const override {
    const std::string bucket = absl::StrCat(OriginOf(prefix), "/");
    const std::string start =
        UrlEncoded(prefix.substr(std::min(bucket.size(), prefix.size())));
    std::vector<std::string> names;
    for (std::string next;;) {
      ABSL_ASSIGN_OR_RETURN(
          const Piece page,
          Get(bucket,
              absl::StrCat(next,
                           "encoding-type=url&list-type=2&prefix=", start),
              {}));
      const std::string_view xml = AsText(page.bytes);
      for (const std::string_view key : TextsOf(xml, "Key"))
        names.push_back(bucket + UrlDecoded(key));
      if (!absl::StrContains(xml, "<IsTruncated>true<")) return names;
      const std::vector<std::string_view> tokens =
          TextsOf(xml, "NextContinuationToken");
      const std::string following =
          tokens.empty()
              ? next
              : absl::StrCat("continuation-token=", UrlEncoded(tokens[0]), "&");
      if (std::exchange(next, following) == following)
        return DataLoss(Printable(prefix),
                        ": the server has cut its listing off");
    }
  }

 private:
  absl::StatusOr<Piece> Get(const std::string& name, std::string_view query,
                            std::optional<Range> range) const {
    for (int attempt = 0;; ++attempt) {
      double wait = 0;
      absl::StatusOr<Piece> piece = Try(name, query, range, wait);
      if (piece.ok()) return piece;
      absl::Status status = piece.status();
      if (absl::IsUnavailable(status) && attempt < options_.retries) {
        if ((status = Pause(attempt, wait)).ok()) continue;
      }
      status = WithContext(
          status, absl::StrCat(Printable(Redacted(name)),
                               attempt > 0 ? absl::StrCat(", after ",
                                                          attempt + 1, " tries")
                                           : ""));
      return absl::IsNotFound(status)
                 ? status
                 : Marked(std::move(status), Mistake::kStorage);
    }
  }

  // `wait` gets the seconds that the server asks for.
  absl::StatusOr<Piece> Try(const std::string& name, std::string_view query,
                            std::optional<Range> range, double& wait) const {
    ABSL_ASSIGN_OR_RETURN(HttpRequest request, Authorized(name, query));
    request.timeout = options_.timeout;
    request.most_bytes =
        range ? std::max(range->count, kErrorBytes) : kMostWholeBytes;
    const size_t secret_headers = request.headers.size();
    if (range)
      request.headers.push_back(absl::StrCat("Range: bytes=", range->offset,
                                             "-",
                                             range->offset + range->count - 1));
    const std::string origin(OriginOf(request.url));
    bool has_left = false;
    constexpr int kMostRedirects = 10;
    for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
      ABSL_ASSIGN_OR_RETURN(HttpResponse response, http_client.load()(request));
      const int status = response.status;
      if (status == 200 && !range &&
          std::ssize(response.body) > request.most_bytes)
        return DataLoss("it has more than ", kMostWholeBytes, " bytes");
      if (status == 200 || status == 206 || status == 416)
        return ToPiece(std::move(response), range);
      if (status / 100 != 3 || response.redirect.empty()) {
        wait = absl::SimpleAtod(response.retry_after, &wait) && wait > 0
                   ? std::min(wait, 60.0)
                   : 0;
        return Refusal(response, name.starts_with("s3://"));
      }
      request.url = std::move(response.redirect);
      if (OriginOf(request.url) != origin && !std::exchange(has_left, true)) {
        request.signer.reset();
        request.headers.erase(
            request.headers.begin(),
            request.headers.begin() + static_cast<ptrdiff_t>(secret_headers));
      }
    }
    return absl::UnknownError("it is redirected without end");
  }

  // Every header that it has is a secret.
  absl::StatusOr<HttpRequest> Authorized(const std::string& name,
                                         std::string_view query) const {
    if (absl::StrContains(OriginOf(name), '@') || absl::StrContains(name, '\0'))
      return InvalidArgument(
          "a URL may hold no password, and no zero byte; see token_variable");
    if (name.starts_with("s3://")) return aws_.Request(name, query);
    HttpRequest request = {.url = absl::StrReplaceAll(name, {{" ", "%20"}})};
    if (token_.empty()) return request;
    if (!IsSafeForToken(name))
      return InvalidArgument("a token is sent only over HTTPS");
    request.avoids_proxy = !name.starts_with("https://");
    request.headers.push_back("Authorization: Bearer " + token_);
    return request;
  }

  // Of the body only S3's code is shown, since a server may repeat a request's
  // secrets there.
  absl::Status Refusal(const HttpResponse& response, bool is_bucket) const {
    const int status = response.status;
    std::string message = absl::StrCat("HTTP ", status);
    const std::vector<std::string_view> codes = TextsOf(response.body, "Code");
    const std::string_view code =
        is_bucket && !codes.empty() &&
                std::ranges::all_of(codes[0], absl::ascii_isalpha)
            ? codes[0].substr(0, 40)
            : "";
    if (!code.empty()) absl::StrAppend(&message, " ", code);
    if (status == 408 || status == 429 || (status >= 500 && status != 501) ||
        code == "RequestTimeout")
      return absl::UnavailableError(message);
    if (status == 404 || status == 410) return absl::NotFoundError(message);
    if (is_bucket && !response.bucket_region.empty() &&
        response.bucket_region != aws_.region()) {
      absl::StrAppend(&message, "; the bucket is in ",
                      Quoted(response.bucket_region), ", so set AWS_REGION");
    } else if (status == 401 || status == 403) {
      if (is_bucket ? aws_.is_anonymous() : token_.empty())
        absl::StrAppend(&message,
                        is_bucket ? "; no AWS keys were sent"
                                  : "; no token was sent, see token_variable");
      return absl::PermissionDeniedError(message);
    }
    return absl::UnknownError(message);
  }

  const RemoteOptions options_;
  std::string token_;
  AwsProfile aws_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<const Storage>> OpenRemoteStorage(
    const RemoteOptions& options, bool has_buckets) {
  auto storage = std::make_unique<RemoteStorage>(options);
  ABSL_RETURN_IF_ERROR(storage->Load(has_buckets));
  return storage;
}

}  // namespace headrace::internal
