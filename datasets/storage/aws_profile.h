#ifndef HEADRACE_DATASETS_STORAGE_AWS_PROFILE_H_
#define HEADRACE_DATASETS_STORAGE_AWS_PROFILE_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/datasets/storage/aws_config.h"
#include "headrace/datasets/storage/http/transfer.h"

namespace headrace::internal {

// Where S3 is and who asks, from AWS's variables and profile files, as botocore
// has it. It asks no metadata address. Any number of threads may use it. No
// error holds a secret.
class AwsProfile {
 public:
  absl::Status Load(bool anonymous);

  // For `s3://BUCKET/KEY`. `query` is encoded already.
  absl::StatusOr<Request> RequestFor(std::string_view name,
                                     std::string_view query = "") const;

  // Notes the `region` that a refusal gives for the bucket of `name`. Returns
  // whether that is another than the profile's, and so worth a new request.
  bool Move(std::string_view name, const std::string& region) const;

  // What to add to the message of a 403.
  const std::string& advice() const { return advice_; }

 private:
  using Clock = std::chrono::system_clock;

  struct Keys {
    std::string key, secret, token;
    Clock::time_point expiry = Clock::time_point::max();
  };

  absl::Status FindKeys(const std::string& name, const AwsSection& credentials,
                        const AwsSection& config, const AwsSection& profile);
  absl::StatusOr<Keys> RunProcess() const;
  absl::StatusOr<Keys> FreshKeys() const;

  std::string region_, endpoint_, style_, certificates_, process_, advice_;
  bool is_fips_ = false, is_dualstack_ = false, is_accelerated_ = false;

  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> bucket_regions_;
  mutable Keys keys_;
  mutable Clock::time_point renew_after_ = Clock::time_point::max();
  // The fork generation of the thread that is renewing the keys.
  mutable std::optional<uint32_t> renewing_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_STORAGE_AWS_PROFILE_H_
