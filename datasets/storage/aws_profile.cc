#include "headrace/datasets/storage/aws_profile.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <initializer_list>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/core/environment.h"
#include "headrace/core/fork.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/url.h"
#include "nlohmann/json.hpp"

namespace headrace::internal {
namespace {

using Section = std::map<std::string, std::string>;

absl::StatusOr<std::optional<Section>> ReadSection(const std::string& path,
                                                   const std::string& name) {
  const absl::StatusOr<Tensor> text = ReadFile(path);
  // /dev/null is a usual way to say that there is none.
  if (absl::IsNotFound(text.status()) || absl::IsDataLoss(text.status()))
    return std::nullopt;
  ABSL_RETURN_IF_ERROR(text.status());
  return IniSection(AsText(*text), name);
}

// Such as 2030-01-02T03:04:05.678+00:00.
std::optional<std::chrono::system_clock::time_point> ParseTime(
    const std::string& text) {
  std::tm parts = {};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) return std::nullopt;
  // The clock ends in 2262, and the year 9999 is a usual way to say never.
  if (parts.tm_year > 300) return std::chrono::system_clock::time_point::max();
  while (*rest == '.' || absl::ascii_isdigit(*rest)) ++rest;
  if (*rest != '\0' && strptime(rest, "%z", &parts) == nullptr)
    return std::nullopt;
  const auto offset = parts.tm_gmtoff;
  return std::chrono::system_clock::from_time_t(timegm(&parts) - offset);
}

}  // namespace

std::optional<Section> IniSection(std::string_view text,
                                  std::string_view name) {
  std::optional<Section> section;
  bool is_inside = false, is_nested = false;
  for (const std::string_view whole : absl::StrSplit(text, '\n')) {
    const std::string_view line = absl::StripAsciiWhitespace(whole);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line[0] == '[') {
      is_inside = absl::StripAsciiWhitespace(
                      line.substr(1, line.find(']') - 1)) == name;
      is_nested = false;
      if (is_inside && !section) section.emplace();
    } else if (is_inside && !(is_nested && absl::ascii_isblank(whole[0]))) {
      const std::pair<std::string_view, std::string_view> parts =
          absl::StrSplit(line, absl::MaxSplits('=', 1));
      const std::string_view value = absl::StripAsciiWhitespace(parts.second);
      (*section)[absl::AsciiStrToLower(
          absl::StripAsciiWhitespace(parts.first))] = value;
      is_nested = value.empty();  // Indented lines then belong to this key.
    }
  }
  return section;
}

absl::Status AwsProfile::Load(bool anonymous) {
  const std::string name =
      FromEnvironment({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}, "default");
  ABSL_ASSIGN_OR_RETURN(
      const auto credentials,
      ReadSection(FromEnvironment({"AWS_SHARED_CREDENTIALS_FILE"},
                                  "~/.aws/credentials"),
                  name));
  ABSL_ASSIGN_OR_RETURN(
      auto config,
      ReadSection(FromEnvironment({"AWS_CONFIG_FILE"}, "~/.aws/config"),
                  name == "default" ? name : "profile " + name));
  if (!credentials && !config && name != "default")
    return InvalidArgument("AWS_PROFILE: there is no profile ", Quoted(name));
  Section profile = credentials.value_or(Section());
  if (config) profile.merge(*config);

  region_ =
      FromEnvironment({"AWS_REGION", "AWS_DEFAULT_REGION"},
                      profile.try_emplace("region", "us-east-1").first->second);
  if (!std::ranges::all_of(region_, [](char letter) {
        return absl::ascii_isalnum(letter) || letter == '-' || letter == '_';
      }))
    return InvalidArgument("AWS_REGION: ", Quoted(region_), " is no region");
  endpoint_ = absl::StripSuffix(
      FromEnvironment({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"},
                      profile["endpoint_url"]),
      "/");
  if (!endpoint_.empty() && (!IsUrl(endpoint_) || HoldsSecret(endpoint_)))
    return InvalidArgument(
        "AWS_ENDPOINT_URL must start with http:// or https://, and hold no "
        "password");
  certificates_ = FromEnvironment({"AWS_CA_BUNDLE"}, profile["ca_bundle"]);
  if (anonymous) return absl::OkStatus();

  keys_ = {FromEnvironment({"AWS_ACCESS_KEY_ID"}),
           FromEnvironment({"AWS_SECRET_ACCESS_KEY"}),
           FromEnvironment({"AWS_SESSION_TOKEN"})};
  if (keys_.key.empty()) {
    for (const char* key : {"role_arn", "sso_session", "sso_start_url"}) {
      if (profile.contains(key)) {
        return InvalidArgument(
            "the AWS profile ", Quoted(name), " has ", key,
            ", which is not implemented. Use one whose credential_process is "
            "`aws configure export-credentials`");
      }
    }
    keys_ = {profile["aws_access_key_id"], profile["aws_secret_access_key"],
             profile["aws_session_token"]};
  }
  if (keys_.key.empty()) process_ = profile["credential_process"];
  is_anonymous_ = keys_.key.empty() && process_.empty();
  if (!keys_.key.empty() && keys_.secret.empty())
    return InvalidArgument("there is an AWS access key, but no secret one");
  if (!process_.empty()) keys_.expiry = renew_after_ = Clock::time_point::min();
  return FreshKeys().status();
}

absl::StatusOr<AwsProfile::Keys> AwsProfile::RunProcess() const {
  // The command is the user's own, from their profile.
  FILE* const pipe = popen(process_.c_str(), "re");
  if (pipe == nullptr)
    return absl::UnavailableError("cannot start credential_process");
  std::string output(1 << 16, '\0');
  output.resize(std::fread(output.data(), 1, output.size(), pipe));
  if (pclose(pipe) != 0)
    return absl::PermissionDeniedError("credential_process has failed");
  const auto json =
      nlohmann::json::parse(output, nullptr, /*allow_exceptions=*/false);
  const auto text = [&json](const char* key) {
    return json.contains(key) && json[key].is_string()
               ? json[key].get<std::string>()
               : "";
  };
  const auto expiry = text("Expiration").empty()
                          ? Clock::time_point::max()
                          : ParseTime(text("Expiration"));
  if (text("AccessKeyId").empty() || text("SecretAccessKey").empty() || !expiry)
    return absl::PermissionDeniedError(
        "credential_process gave no JSON with AccessKeyId, SecretAccessKey and "
        "a sound Expiration");
  return Keys{text("AccessKeyId"), text("SecretAccessKey"),
              text("SessionToken"), *expiry};
}

// One thread renews them, halfway to their end. The others wait only if they
// have run out.
absl::StatusOr<AwsProfile::Keys> AwsProfile::FreshKeys() const {
  while (true) {
    {
      const ForkSafeLock lock(mutex_);
      if (Clock::now() < renew_after_) return keys_;
      if (std::exchange(renewing_, ForkGeneration()) != ForkGeneration()) break;
      if (Clock::now() < keys_.expiry) return keys_;
    }
    ABSL_RETURN_IF_ERROR(InterruptScope::Check());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  absl::StatusOr<Keys> keys = RunProcess();
  const ForkSafeLock lock(mutex_);
  const Clock::time_point now = Clock::now();
  renewing_.reset();
  if (!keys.ok() && now >= keys_.expiry) return keys;
  if (keys.ok()) keys_ = *std::move(keys);
  renew_after_ = now + std::max<Clock::duration>((keys_.expiry - now) / 2,
                                                 std::chrono::seconds(1));
  return keys_;
}

absl::StatusOr<HttpRequest> AwsProfile::Request(std::string_view name,
                                                std::string_view query) const {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(absl::StripPrefix(name, "s3://"), absl::MaxSplits('/', 1));
  const auto [bucket, key] = parts;
  if (bucket.empty() || UrlEncoded(bucket) != bucket)
    return InvalidArgument("its bucket's name is not valid");
  // libcurl would resolve them, and so ask for another key.
  for (const std::string_view part : absl::StrSplit(key, '/')) {
    if (part == "." || part == "..")
      return InvalidArgument(
          "a key with . or .. between its slashes cannot be read");
  }
  const std::string amazon = absl::StrCat(
      "s3.", region_,
      region_.starts_with("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com");
  HttpRequest request = {.certificates = certificates_};
  // A certificate does not cover a bucket with a dot as a part of the host.
  request.url = !endpoint_.empty() ? absl::StrCat(endpoint_, "/", bucket)
                : absl::StrContains(bucket, '.')
                    ? absl::StrCat("https://", amazon, "/", bucket)
                    : absl::StrCat("https://", bucket, ".", amazon);
  absl::StrAppend(&request.url, "/", UrlEncoded(key, "/"),
                  query.empty() ? "" : "?", query);
  if (is_anonymous_) return request;
  ABSL_ASSIGN_OR_RETURN(Keys keys, FreshKeys());
  request.signer = {region_, std::move(keys.key), std::move(keys.secret)};
  if (!keys.token.empty())
    request.headers.push_back("x-amz-security-token: " + keys.token);
  return request;
}

}  // namespace headrace::internal
