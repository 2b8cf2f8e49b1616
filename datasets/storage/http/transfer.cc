#include "headrace/datasets/storage/http/transfer.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "headrace/core/random.h"
#include "headrace/core/stopwatch.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {

void Request::Redirect(std::string target) {
  const UrlParts from = SplitUrl(url), to = SplitUrl(target);
  if (from.scheme != to.scheme || from.host != to.host) {
    secret_header.clear();
    signer.reset();
    avoids_proxy = false;
  } else if (to.user.empty()) {
    target.insert(to.scheme.size(), from.user);
  }
  url = std::move(target);
}

absl::Status internal::Refusal(const Response& response, std::string message) {
  const int status = response.status;
  if (response.pause > kLongestPause) {
    absl::StrAppend(&message, "; the server asks for a pause of ",
                    response.pause, " s, so try again after that");
  } else if (status == 408 || status == 429 ||
             (status >= 500 && status != 501) ||
             response.error_code == "RequestTimeout") {
    return absl::UnavailableError(message);
  }
  if (status == 404 || status == 410) return absl::NotFoundError(message);
  return status == 401 || status == 403 ? absl::PermissionDeniedError(message)
                                        : absl::UnknownError(message);
}

absl::Status internal::Backoff(double first, int attempt,
                               absl::FunctionRef<absl::Status()> check) {
  // The jitter keeps many threads from coming back together.
  RandomStream random(
      std::chrono::steady_clock::now().time_since_epoch().count());
  const double seconds =
      std::min(std::ldexp(first, attempt), 10.0) * random.Uniform(0.5, 1);
  for (const Stopwatch waited; waited.Seconds() < seconds;
       std::this_thread::sleep_for(std::chrono::milliseconds(20)))
    ABSL_RETURN_IF_ERROR(check());
  return absl::OkStatus();
}

}  // namespace headrace
