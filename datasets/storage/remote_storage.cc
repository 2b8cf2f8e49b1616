#include "headrace/datasets/storage/remote_storage.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "headrace/core/digest.h"
#include "headrace/core/environment.h"
#include "headrace/core/fork.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/storage/aws_profile.h"
#include "headrace/datasets/storage/s3_xml.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {
namespace {

constexpr int64_t kMostWholeBytes = int64_t{1} << 30;
constexpr int64_t kErrorBytes = 4096;  // Of a body that only explains a status.
constexpr double kMinSpeed = 256;      // In bytes a second, for each request.

// A token may travel in the clear only within this machine.
bool IsSafeForToken(const UrlParts& url) {
  const std::string_view host = url.host.substr(0, url.host.find(':'));
  return url.scheme == "https://" || host == "127.0.0.1" || host == "localhost";
}

// A response to `request`, with its body in memory.
struct Reply final : Receiver {
  bool Begin(const Response& head) override {
    response = head;
    const bool is_content = head.status == 200 || head.status == 206;
    most_bytes = !is_content ? kErrorBytes
                 : count > 0 ? count
                             : kMostWholeBytes;
    body.reserve(std::clamp<int64_t>(head.size, 0,
                                     std::min<int64_t>(most_bytes, 16 << 20)));
    return head.status == 304 || !IsUnchanged();
  }
  bool Take(std::string_view bytes) override {
    body += bytes;
    return std::ssize(body) <= most_bytes;
  }

  std::string Version() const {
    if (response.etag.starts_with('"')) return response.etag;
    return response.is_settled
               ? absl::StrCat(response.size, " ", response.last_modified,
                              response.etag)
               : "";
  }
  bool IsUnchanged() const {
    return !known.empty() && (response.status == 304 ||
                              (response.status == 200 && Version() == known));
  }

  // What a 200, 206 or 416 says of the range from `offset` on.
  absl::StatusOr<Piece> ToPiece(int64_t offset) {
    const int64_t got = std::ssize(body),
                  size = response.status == 200
                             ? got
                             : std::max<int64_t>(response.size, 0);
    if (response.status == 416) {
      body.clear();
    } else if (got > most_bytes && count == 0) {
      return DataLoss("it has more than ", kMostWholeBytes, " bytes");
    } else if (got > most_bytes || (response.status == 200 && offset != 0)) {
      return absl::UnknownError(
          "the server ignores ranges, so it cannot serve random access");
    } else if (response.status == 206 &&
               (response.offset != offset || size <= offset)) {
      return absl::UnknownError(
          "the server sent a range that was not asked for");
    } else if (got < std::min(most_bytes, size - offset)) {
      return absl::UnavailableError("the body was cut off");
    }
    const uint64_t identity =
        Digest()
            .Add(size)
            .Add(response.etag.empty() ? response.last_modified : response.etag)
            .value();
    const auto owner = std::make_shared<const std::string>(std::move(body));
    ABSL_ASSIGN_OR_RETURN(Tensor bytes,
                          Tensor::Wrap(owner->data(), DType::kUInt8,
                                       {std::ssize(*owner)}, {}, owner));
    return Piece{std::move(bytes), size, identity, Version()};
  }

  int64_t count = 0;       // The bytes that were asked for, or 0 for all.
  std::string_view known;  // The version whose body is not wanted.
  int64_t most_bytes = 0;
  Response response;
  std::string body;
};

// Where redirects have led, for objects that are read piece by piece.
class Targets {
 public:
  // The target of `name`, unless it is `refused`. Without one the caller asks
  // the origin and then calls Keep(), for which other threads wait.
  absl::StatusOr<std::string> Find(const std::string& name,
                                   std::string_view refused) {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      ABSL_RETURN_IF_ERROR(InterruptScope::Check());
      const ForkSafeLock lock(mutex_);
      const auto found = targets_.find(name);
      if (found == targets_.end()) return "";
      auto& [url, renewing] = found->second;
      if (!renewing && url != refused) return url;
      if (std::exchange(renewing, ForkGeneration()) != ForkGeneration())
        return "";
    }
  }

  void Keep(const std::string& name, const std::string& target) {
    const ForkSafeLock lock(mutex_);
    targets_.erase(name);
    if (!target.empty()) targets_[name].first = target;
  }

 private:
  std::mutex mutex_;
  // Beside each URL is the fork generation of a thread that is renewing it.
  std::map<std::string, std::pair<std::string, std::optional<uint32_t>>>
      targets_;
};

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
    return Get({.name = name, .range = range.value_or(Range())});
  }

  absl::StatusOr<Piece> ReadIfChanged(const std::string& name,
                                      std::string_view version) const override {
    return Get({.name = name, .known = version});
  }

  absl::StatusOr<std::vector<std::string>> List(const std::string& prefix,
                                                bool one_level) const override {
    const std::string bucket = absl::StrCat(OriginOf(prefix), "/");
    const std::string start =
        UrlEncoded(prefix.substr(std::min(bucket.size(), prefix.size())));
    std::set<std::string> names, tokens;
    ListingPage page;
    while (tokens.insert(page.next_token).second) {
      const std::string query = absl::StrCat(
          page.next_token.empty()
              ? ""
              : "continuation-token=" + UrlEncoded(page.next_token) + "&",
          one_level ? "delimiter=%2F&" : "",
          "encoding-type=url&list-type=2&prefix=", start);
      ABSL_RETURN_IF_ERROR(
          Get({.name = bucket, .query = query, .page = &page}).status());
      for (const std::string& key : page.keys) names.insert(bucket + key);
    }
    if (page.next_token.empty()) return std::vector(names.begin(), names.end());
    return DataLoss(Printable(prefix),
                    ": the server's listing goes in circles");
  }

 private:
  struct Call {
    const std::string& name;
    Range range = {};  // Zeros for the whole object.
    std::string_view known, query;
    ListingPage* page = nullptr;  // It gets the reply to a listing's `query`.
  };

  absl::StatusOr<Piece> Get(const Call& call) const {
    for (int failures = 0, tries = 1;; ++tries) {
      const uint64_t served = served_;
      Response response;
      absl::StatusOr<Piece> piece =
          Try(call, tries == 1 && options_.retries > 0, response);
      if (piece.ok()) {
        ++served_;
        return piece;
      }
      absl::Status status = piece.status();
      // To lose a quota to other threads is no failure.
      if (response.pause <= 0 || served == served_ || tries == 1) ++failures;
      if (absl::IsUnavailable(status) && failures <= options_.retries) {
        status = Backoff(0.1, failures - 1, InterruptScope::Check);
        if (status.ok()) continue;
      }
      status = WithContext(
          status,
          absl::StrCat(
              Printable(Redacted(call.name)),
              tries > 1 ? absl::StrCat(", after ", tries, " tries") : ""));
      // These are S3's, Azure's and the Hugging Face Hub's words.
      constexpr std::string_view kNoStore[] = {
          "NoSuchBucket", "ContainerNotFound", "RepoNotFound",
          "RevisionNotFound"};
      return absl::IsNotFound(status) &&
                     std::ranges::count(kNoStore, response.error_code) == 0
                 ? status
                 : Marked(std::move(status), Mistake::kStorage);
    }
  }

  // Asks the kept target of a redirect, and the origin once that refuses. A
  // `patient` try keeps a target whose fault may pass.
  absl::StatusOr<Piece> Try(const Call& call, bool patient,
                            Response& response) const {
    if (call.range.count == 0) return Send(call, "", response);
    ABSL_ASSIGN_OR_RETURN(std::string target, targets_.Find(call.name, ""));
    while (!target.empty()) {
      absl::StatusOr<Piece> piece = Send(call, target, response);
      if (piece.ok() || (patient && absl::IsUnavailable(piece.status())))
        return piece;
      ABSL_ASSIGN_OR_RETURN(target, targets_.Find(call.name, target));
    }
    // Other threads wait for this, so it must happen after an exception too.
    const absl::Cleanup keep = [&] { targets_.Keep(call.name, target); };
    absl::StatusOr<Piece> piece = Send(call, "", response);
    if (piece.ok()) target = response.target;
    return piece;
  }

  absl::StatusOr<Piece> Send(const Call& call, const std::string& target,
                             Response& response, bool may_move = true) const {
    ABSL_ASSIGN_OR_RETURN(Request request, Authorized(call));
    if (!target.empty()) request.Redirect(target);
    request.offset = call.range.offset;
    request.count = call.range.count;
    request.timeout = options_.timeout;
    request.min_speed = kMinSpeed;
    if (call.known.starts_with('"')) request.if_none_match = call.known;
    Reply reply;
    reply.count = request.count;
    reply.known = call.known;
    const absl::Status sent = http_client.load()(request, reply);
    response = reply.response;
    // In mid-run a server may be restarting, or a name service busy.
    if (absl::IsAborted(sent) || absl::IsDeadlineExceeded(sent))
      return absl::UnavailableError(absl::StrCat(
          sent.message(), call.name.starts_with("s3://")
                              ? " at " + Printable(SplitUrl(request.url).host)
                              : ""));
    ABSL_RETURN_IF_ERROR(sent);
    const int status = response.status;
    if (reply.IsUnchanged()) return Piece{.version = std::string(call.known)};
    if (status == 200 && call.page != nullptr) {
      ABSL_ASSIGN_OR_RETURN(*call.page, ParseListing(reply.body));
    }
    if (status == 200 ||
        (call.page == nullptr && (status == 206 || status == 416)))
      return reply.ToPiece(request.offset);

    const bool is_bucket = call.name.starts_with("s3://");
    if (response.bucket_region.empty())
      response.bucket_region = XmlText(reply.body, "Region");
    if (is_bucket && may_move && aws_.Move(call.name, response.bucket_region))
      return Send(call, "", response, /*may_move=*/false);
    // Of the body only the code is shown, since a server may repeat a request's
    // secrets there.
    std::string& code = response.error_code;
    if (code.empty()) code = XmlText(reply.body, "Code");
    if (code.size() > 40 || !std::ranges::all_of(code, absl::ascii_isalpha))
      code.clear();
    std::string message =
        absl::StrCat("HTTP ", status, code.empty() ? "" : " ", code);
    if ((status == 401 || status == 403) && (is_bucket || token_.empty()))
      message +=
          is_bucket ? aws_.advice() : "; no token was sent, see token_variable";
    return Refusal(response, std::move(message));
  }

  absl::StatusOr<Request> Authorized(const Call& call) const {
    const UrlParts url = SplitUrl(call.name);
    if (!url.user.empty() || absl::StrContains(call.name, '\0'))
      return InvalidArgument(
          "a URL may hold no password, and no zero byte; see token_variable");
    if (url.scheme == "s3://") return aws_.RequestFor(call.name, call.query);
    Request request = {.url = absl::StrReplaceAll(call.name, {{" ", "%20"}})};
    if (token_.empty()) return request;
    if (!IsSafeForToken(url))
      return InvalidArgument("a token is sent only over HTTPS");
    request.avoids_proxy = url.scheme != "https://";
    request.secret_header = "Authorization: Bearer " + token_;
    return request;
  }

  const RemoteOptions options_;
  std::string token_;
  AwsProfile aws_;
  mutable Targets targets_;
  mutable std::atomic<uint64_t> served_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<const Storage>> OpenRemoteStorage(
    const RemoteOptions& options, bool has_buckets) {
  auto storage = std::make_unique<RemoteStorage>(options);
  ABSL_RETURN_IF_ERROR(storage->Load(has_buckets));
  return storage;
}

}  // namespace headrace::internal
