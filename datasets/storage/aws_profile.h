#ifndef HEADRACE_DATASETS_STORAGE_AWS_PROFILE_H_
#define HEADRACE_DATASETS_STORAGE_AWS_PROFILE_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/datasets/storage/http_client.h"

namespace headrace::internal {

// The keys of one section of an INI file. It is parsed here because that is a
// dozen lines, and AWS's own library is larger than all of headrace.
std::optional<std::map<std::string, std::string>> IniSection(
    std::string_view text, std::string_view name);

// Where S3 is and who asks, from AWS's variables and profile files. It asks no
// metadata address. Any number of threads may use it. No error holds a secret.
class AwsProfile {
 public:
  absl::Status Load(bool anonymous);

  // For `s3://BUCKET/KEY`. `query` is encoded already.
  absl::StatusOr<HttpRequest> Request(std::string_view name,
                                      std::string_view query = "") const;

  const std::string& region() const { return region_; }
  bool is_anonymous() const { return is_anonymous_; }

 private:
  using Clock = std::chrono::system_clock;

  struct Keys {
    std::string key, secret, token;
    Clock::time_point expiry = Clock::time_point::max();
  };

  absl::StatusOr<Keys> RunProcess() const;
  absl::StatusOr<Keys> FreshKeys() const;

  std::string region_, endpoint_, certificates_, process_;
  bool is_anonymous_ = true;

  mutable std::mutex mutex_;
  mutable Keys keys_;
  mutable Clock::time_point renew_after_ = Clock::time_point::max();
  mutable std::optional<uint32_t>
      renewing_;  // The fork generation of the thread that is at it.
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_AWS_PROFILE_H_
