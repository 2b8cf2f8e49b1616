#include "headrace/datasets/storage/aws_profile.h"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <initializer_list>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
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

absl::StatusOr<std::map<std::string, AwsSection>> ReadSections(bool is_config) {
  const std::string path =
      is_config ? FromEnvironment({"AWS_CONFIG_FILE"}, "~/.aws/config")
                : FromEnvironment({"AWS_SHARED_CREDENTIALS_FILE"},
                                  "~/.aws/credentials");
  const absl::StatusOr<Tensor> text = ReadFile(path);
  // /dev/null is a usual way to say that there is none.
  if (absl::IsNotFound(text.status()) || absl::IsDataLoss(text.status()))
    return ParseAwsFile("", is_config);
  ABSL_RETURN_IF_ERROR(text.status());
  auto sections = ParseAwsFile(AsText(*text), is_config);
  if (!sections.ok()) return WithContext(sections.status(), Printable(path));
  return sections;
}

// The value of the first of `keys` that `section` has.
std::string Setting(const AwsSection& section,
                    std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (section.contains(key)) return section.at(key);
  }
  return "";
}

bool IsRegion(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_';
  });
}

// How to get keys from AWS's command. The process needs a profile of its own,
// or the command would run itself without end.
std::string ExportAdvice(const std::string& name, const AwsSection& profile,
                         bool names_profile) {
  const char* const variable = FromEnvironment({"AWS_DEFAULT_PROFILE"}).empty()
                                   ? "AWS_PROFILE"
                                   : "AWS_DEFAULT_PROFILE";
  std::string text = absl::StrCat(
      "set ", variable,
      "=headrace-keys, and add to AWS's config file:\n[profile "
      "headrace-keys]\ncredential_process = ",
      names_profile ? "" : "env -u AWS_PROFILE -u AWS_DEFAULT_PROFILE ",
      "aws configure export-credentials",
      !names_profile
          ? ""
          : " --profile " +
                (absl::StrContains(name, ' ') ? Quoted(name) : name));
  for (const auto& [key, value] : profile) {
    if (key == "region" || key == "endpoint_url" || key == "services" ||
        key == "ca_bundle" || key == "s3" || key.starts_with("s3."))
      absl::StrAppend(&text, "\n", absl::StrReplaceAll(key, {{"s3.", "  "}}),
                      " = ", Printable(value));
  }
  return text;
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

absl::Status AwsProfile::Load(bool anonymous) {
  const std::string name =
      FromEnvironment({"AWS_DEFAULT_PROFILE", "AWS_PROFILE"}, "default");
  ABSL_ASSIGN_OR_RETURN(auto credentials, ReadSections(/*is_config=*/false));
  ABSL_ASSIGN_OR_RETURN(auto config, ReadSections(/*is_config=*/true));
  if (!credentials.contains(name) && !config.contains("profile " + name) &&
      name != "default")
    return InvalidArgument("AWS_PROFILE: there is no profile ", Quoted(name));
  AwsSection profile = credentials[name];
  profile.merge(AwsSection(config["profile " + name]));
  const auto setting = [&profile](std::initializer_list<const char*> variables,
                                  std::initializer_list<const char*> keys) {
    return FromEnvironment(variables, Setting(profile, keys));
  };
  const auto is_true = [](std::string_view value) {
    return absl::EqualsIgnoreCase(value, "true");
  };

  region_ = setting({"AWS_DEFAULT_REGION", "AWS_REGION"}, {"region"});
  if (region_.empty() || region_ == "aws-global") region_ = "us-east-1";
  if (!IsRegion(region_))
    return InvalidArgument("AWS_REGION: ", Quoted(region_), " is no region");
  if (!is_true(setting({"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS"},
                       {"ignore_configured_endpoint_urls"}))) {
    endpoint_ = FromEnvironment({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    if (endpoint_.empty() && profile.contains("services")) {
      const std::string services = "services " + profile["services"];
      if (!config.contains(services))
        return InvalidArgument("the AWS profile ", Quoted(name),
                               " needs a section [", Printable(services), "]");
      endpoint_ = config[services]["s3.endpoint_url"];
    }
    if (endpoint_.empty()) endpoint_ = Setting(profile, {"endpoint_url"});
    if (endpoint_.ends_with('/')) endpoint_.pop_back();
  }
  if (!endpoint_.empty() && (!IsUrl(endpoint_) || HoldsSecret(endpoint_)))
    return InvalidArgument(
        "AWS_ENDPOINT_URL must start with http:// or https://, and hold no "
        "password");
  style_ = Setting(profile, {"s3.addressing_style"});
  if (!style_.empty() && style_ != "auto" && style_ != "path" &&
      style_ != "virtual")
    return InvalidArgument(
        "AWS's addressing_style must be auto, path or virtual");
  is_fips_ = is_true(setting({"AWS_USE_FIPS_ENDPOINT"}, {"use_fips_endpoint"}));
  is_dualstack_ =
      is_true(setting({"AWS_USE_DUALSTACK_ENDPOINT"},
                      {"s3.use_dualstack_endpoint", "use_dualstack_endpoint"}));
  is_accelerated_ = is_true(Setting(profile, {"s3.use_accelerate_endpoint"}));
  certificates_ = setting({"AWS_CA_BUNDLE"}, {"ca_bundle"});
  if (!anonymous)
    return FindKeys(name, credentials[name], config["profile " + name],
                    profile);
  advice_ = "; no AWS keys were sent, since anonymous is set";
  return absl::OkStatus();
}

// The first of these places that has keys gives all three: the environment, the
// credentials file, a process, the config file.
absl::Status AwsProfile::FindKeys(const std::string& name,
                                  const AwsSection& credentials,
                                  const AwsSection& config,
                                  const AwsSection& profile) {
  keys_ = {FromEnvironment({"AWS_ACCESS_KEY_ID"}),
           FromEnvironment({"AWS_SECRET_ACCESS_KEY"}),
           FromEnvironment({"AWS_SECURITY_TOKEN", "AWS_SESSION_TOKEN"})};
  if (keys_.key.empty()) {
    const bool has_credentials = credentials.contains("aws_access_key_id");
    const AwsSection& file = has_credentials ? credentials : config;
    if (!has_credentials) process_ = Setting(profile, {"credential_process"});
    if (process_.empty())
      keys_ = {Setting(file, {"aws_access_key_id"}),
               Setting(file, {"aws_secret_access_key"}),
               Setting(file, {"aws_security_token", "aws_session_token"})};

    // These ways to keys come before the files, or for a container after them.
    std::string way;
    for (const char* key :
         {"role_arn", "web_identity_token_file", "sso_role_name",
          "sso_account_id", "login_session"}) {
      if (way.empty() && profile.contains(key)) way = key;
    }
    const bool names_profile = !way.empty() || name != "default";
    const bool has_none = keys_.key.empty() && process_.empty();
    if (way.empty() &&
        !FromEnvironment({"AWS_WEB_IDENTITY_TOKEN_FILE"}).empty())
      way = "a web identity";
    if (way.empty() && has_none &&
        !FromEnvironment({"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
                          "AWS_CONTAINER_CREDENTIALS_FULL_URI"})
             .empty())
      way = "a container's role";
    const std::string command =
        absl::StrReplaceAll(process_ + " ", {{"=", " "}});
    const bool exports =
        absl::StrContains(command, "configure export-credentials");
    if (!way.empty() && !exports)
      return InvalidArgument(
          "the AWS keys come from ", way,
          ", which only AWS's own tools can use. Give anonymous=True for a "
          "public bucket, or else ",
          ExportAdvice(name, profile,
                       names_profile && way != "a web identity"));
    if (way.empty() && exports && !absl::StrContains(command, "AWS_") &&
        (!absl::StrContains(command, "--profile ") ||
         absl::StrContains(command, "--profile " + name + " ")))
      return InvalidArgument(
          "the credential_process of the AWS profile ", Quoted(name),
          " would run itself without end. End it with `--profile OTHER`, the "
          "profile of the role or sign-on");
    if (has_none)
      advice_ =
          "; no AWS keys were sent. Set AWS_ACCESS_KEY_ID and "
          "AWS_SECRET_ACCESS_KEY. For an instance's role, " +
          ExportAdvice(name, profile, names_profile);
  }
  if (!keys_.key.empty() && keys_.secret.empty())
    return InvalidArgument(
        "there is an AWS access key, but no secret one beside it");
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

bool AwsProfile::Move(std::string_view name, const std::string& region) const {
  if (!IsRegion(region)) return false;
  const ForkSafeLock lock(mutex_);
  bucket_regions_[std::string(SplitUrl(name).host)] = region;
  return region != region_;
}

absl::StatusOr<Request> AwsProfile::RequestFor(std::string_view name,
                                               std::string_view query) const {
  const std::string bucket(SplitUrl(name).host);
  const std::string_view key = absl::StripPrefix(SplitUrl(name).path, "/");
  if (bucket.empty() || UrlEncoded(bucket) != bucket)
    return InvalidArgument("its bucket's name is not valid");
  // libcurl would resolve them, and so ask for another key.
  for (const std::string_view part : absl::StrSplit(key, '/')) {
    if (part == "." || part == "..")
      return InvalidArgument(
          "a key with . or .. between its slashes cannot be read");
  }
  const std::string region = [&] {
    const ForkSafeLock lock(mutex_);
    return bucket_regions_.try_emplace(bucket, region_).first->second;
  }();
  const std::string endpoint =
      !endpoint_.empty()
          ? endpoint_
          : absl::StrCat("https://s3",
                         is_accelerated_ ? "-accelerate"
                         : is_fips_      ? "-fips"
                                         : "",
                         is_dualstack_ ? ".dualstack" : "",
                         is_accelerated_ ? "" : "." + region,
                         region.starts_with("cn-") ? ".amazonaws.com.cn"
                                                   : ".amazonaws.com");
  const UrlParts server = SplitUrl(endpoint);
  // A certificate does not cover a bucket with a dot as a part of the host.
  const bool is_virtual =
      (style_ == "virtual" || (style_ != "path" && endpoint_.empty())) &&
      bucket.size() >= 3 &&
      server.host.find_first_not_of("0123456789.:") != server.host.npos &&
      !server.host.starts_with('[') &&
      std::ranges::all_of(bucket, [&server](char letter) {
        return absl::ascii_islower(letter) || absl::ascii_isdigit(letter) ||
               letter == '-' || (letter == '.' && server.scheme == "http://");
      });
  Request request = {
      .url = absl::StrCat(
          server.scheme, is_virtual ? bucket + "." : "", server.host,
          server.path, is_virtual ? "" : "/" + bucket, "/",
          UrlEncoded(key, "/"), query.empty() ? "" : "?", query),
      .certificates = certificates_};
  ABSL_ASSIGN_OR_RETURN(Keys keys, FreshKeys());
  if (keys.key.empty()) return request;
  request.signer = {region, std::move(keys.key), std::move(keys.secret)};
  if (!keys.token.empty())
    request.secret_header = "x-amz-security-token: " + keys.token;
  return request;
}

}  // namespace headrace::internal
