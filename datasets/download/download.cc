#include "headrace/datasets/download/download.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "headrace/core/environment.h"
#include "headrace/core/interrupt.h"
#include "headrace/datasets/download/part_file.h"
#include "headrace/datasets/storage/file_lock.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/sniff.h"
#include "headrace/datasets/storage/url.h"

namespace headrace {
namespace {

// Up to this many tries that bring new bytes do not count as retries.
constexpr int kMaxResumes = 100;

absl::StatusOr<std::vector<std::string>> ChooseMirrors(
    const RemoteDataset& dataset, const DownloadOptions& options) {
  const std::string given =
      options.mirror.value_or(internal::FromEnvironment({"HEADRACE_MIRROR"}));
  if (!options.mirror && given.empty()) return dataset.mirrors;
  std::vector<std::string> mirrors;
  for (std::string_view url : absl::StrSplit(given, ',')) {
    url = absl::StripAsciiWhitespace(url);
    if (!absl::StartsWithIgnoreCase(url, "http://") &&
        !absl::StartsWithIgnoreCase(url, "https://")) {
      return InvalidArgument(options.mirror ? "mirror" : "HEADRACE_MIRROR",
                             ": expected an http or https URL, found ",
                             absl::StrContains(given, '@')
                                 ? "another, which may hold a password. Write "
                                   "a comma in one as %2C"
                                 : Quoted(url));
    }
    // Otherwise a part of the password would be taken for the host.
    if (SplitUrl(url).user.find_first_of("/?#") != url.npos) {
      return InvalidArgument(
          options.mirror ? "mirror" : "HEADRACE_MIRROR",
          ": write /, ? and # in a password as %2F, %3F and %23");
    }
    mirrors.emplace_back(url);
    mirrors.push_back(UrlBelow(url, dataset.name));
  }
  return mirrors;
}

// Fetches one file. A mirror's failure leads to another try; a local one, such
// as a full disk, ends the download.
class Fetch final : public Receiver {
 public:
  Fetch(const RemoteFile& file, int64_t max_bytes, PartFile& part,
        const Transfer& transfer, const DownloadOptions& options)
      : file_(file),
        max_bytes_(max_bytes),
        part_(part),
        transfer_(transfer),
        options_(options) {}

  const absl::Status& own_fault() const { return own_fault_; }

  // Downloads from `url`, with retries. On success the part file is complete
  // and verified.
  absl::Status From(const std::string& url, double min_speed) {
    min_speed_ = min_speed;
    int64_t most = part_.size();
    for (int failures = 0, resumes = 0;;) {
      const absl::Status status = Try(url);
      if (!absl::IsUnavailable(status) || !own_fault_.ok()) return status;
      if (part_.size() > most && ++resumes <= kMaxResumes) {
        most = part_.size();
      } else if (failures == options_.retries ||
                 !Own(internal::Backoff(
                     options_.retry_delay, failures++, [this] {
                       return Report() ? internal::InterruptScope::Check()
                                       : own_fault_;
                     }))) {
        return status;
      }
    }
  }

  bool Begin(const Response& response) override {
    if (response.status == 416 && part_.size() > 0)
      return StartOver("the server refuses to resume");
    if (response.status != 200 && response.status != 206)
      return Refuse(internal::Refusal(
          response, absl::StrCat("HTTP status ", response.status)));
    // A server that ignores ranges sends it all again.
    start_ = response.offset;
    if (start_ < 0 || start_ > part_.size())
      return StartOver("the server sent the wrong range");
    total_ = std::max<int64_t>(response.size, 0);
    return total_ <= max_bytes_ || Refuse(TooLarge());
  }

  bool Take(std::string_view bytes) override {
    if (bytes.empty()) return Report();
    if (received_ == 0) {
      // Reject a web page before it overwrites the bytes downloaded so far.
      if (start_ == 0 && Sniff(bytes).content == Content::kWebPage)
        return Refuse(DataLoss("the server sent a web page"));
      if (!Own(part_.Truncate(start_))) return false;
    }
    received_ += std::ssize(bytes);
    if (start_ + received_ > max_bytes_)
      return Own(part_.Truncate(0)) && Refuse(TooLarge());
    return Own(part_.Append(bytes)) && Report();
  }

 private:
  absl::Status Try(const std::string& url) {
    received_ = 0;
    refusal_ = absl::OkStatus();
    const absl::Status status = transfer_({.url = url,
                                           .offset = part_.size(),
                                           .timeout = options_.timeout,
                                           .min_speed = min_speed_},
                                          *this);
    if (absl::IsCancelled(status)) Own(status);
    ABSL_RETURN_IF_ERROR(own_fault_);
    ABSL_RETURN_IF_ERROR(refusal_);
    ABSL_RETURN_IF_ERROR(status);
    if (received_ == 0 || part_.size() < total_)
      return absl::UnavailableError("the transfer was cut off");

    const absl::StatusOr<bool> right =
        HasChecksum(part_.path(), file_.checksum);
    if (!Own(right.status()) || *right || !Own(part_.Truncate(0)))
      return own_fault_;
    // A retry may help if the bad bytes could be from an earlier try, or if the
    // server gave no length and so a cut-off would go unnoticed.
    const bool may_pass = start_ > 0 || total_ == 0;
    return {
        may_pass ? absl::StatusCode::kUnavailable : absl::StatusCode::kDataLoss,
        absl::StrCat("its checksum is not ", file_.checksum)};
  }

  bool Report() {
    return !options_.progress ||
           Own(options_.progress({file_.name, part_.size(), total_}));
  }
  absl::Status TooLarge() const {
    return DataLoss("the server sends more than the ", max_bytes_,
                    " bytes that the file can have");
  }

  bool Own(const absl::Status& status) {
    own_fault_.Update(status);
    return own_fault_.ok();
  }
  bool Refuse(const absl::Status& status) {
    refusal_ = status;
    return false;
  }
  bool StartOver(std::string_view cause) {
    return Own(part_.Truncate(0)) && Refuse(absl::UnavailableError(cause));
  }

  const RemoteFile& file_;
  const int64_t max_bytes_;
  PartFile& part_;
  const Transfer& transfer_;
  const DownloadOptions& options_;
  absl::Status own_fault_;
  int64_t total_ = 0;
  double min_speed_ = 0;

  // The state of the current try.
  int64_t start_ = 0;
  int64_t received_ = 0;
  absl::Status refusal_;
};

// The mirror that succeeds moves to the front of `mirrors`, for the next file.
absl::Status DownloadFile(const RemoteDataset& dataset, const RemoteFile& file,
                          const std::string& folder,
                          std::vector<std::string>& mirrors,
                          const Transfer& transfer,
                          const DownloadOptions& options) {
  if (file.name.empty() || file.name.starts_with('.') ||
      absl::StrContains(file.name, '/'))
    return InvalidArgument(Quoted(file.name), " is not a plain file name");
  const std::string path = absl::StrCat(folder, "/", file.name),
                    hidden = absl::StrCat(folder, "/.", file.name);
  // Check before locking, because a read-only folder cannot hold the lock file.
  ABSL_ASSIGN_OR_RETURN(bool whole, HasChecksum(path, file.checksum));
  if (whole) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(MakeFolder(folder));
  ABSL_ASSIGN_OR_RETURN(
      const FileLock lock, FileLock::Acquire(hidden + ".lock", [&] {
        return options.progress ? options.progress({file.name})
                                : absl::OkStatus();
      }));
  ABSL_ASSIGN_OR_RETURN(whole, HasChecksum(path, file.checksum));
  if (whole) return absl::OkStatus();

  PartFile part(hidden + ".part");
  ABSL_RETURN_IF_ERROR(part.Open());
  ABSL_ASSIGN_OR_RETURN(whole, HasChecksum(part.path(), file.checksum));
  if (whole) return part.Commit(path);
  Fetch fetch(file, dataset.max_file_bytes, part, transfer, options);
  std::string faults;
  // The slow link may be our own, so a mirror that was left for its speed gets
  // another turn after the others, at a tenth of that.
  std::vector<size_t> turns(mirrors.size());
  std::iota(turns.begin(), turns.end(), 0);
  for (size_t turn = 0; turn < turns.size(); ++turn) {
    const auto mirror = mirrors.begin() + static_cast<ptrdiff_t>(turns[turn]);
    const bool is_first = turn < mirrors.size();
    const std::string url = UrlBelow(*mirror, file.name);
    const absl::Status status =
        fetch.From(url, options.min_speed / (is_first ? 1 : 10));
    ABSL_RETURN_IF_ERROR(fetch.own_fault());
    if (status.ok()) {
      std::rotate(mirrors.begin(), mirror, mirror + 1);
      return part.Commit(path);
    }
    if (is_first && absl::IsDeadlineExceeded(status)) {
      turns.push_back(turn);
      continue;
    }
    absl::StrAppend(
        &faults, "\n  ", Printable(Redacted(url)), ": ",
        Printable(status.message()),
        absl::IsDeadlineExceeded(status) ? "; lower min_speed" : "");
  }
  return absl::UnavailableError(
      absl::StrCat(dataset.name, ": cannot download ", file.name, ":", faults,
                   "\nWithout a network, ", ManualSteps(dataset, folder),
                   ". HEADRACE_MIRROR names another mirror."));
}

}  // namespace

absl::StatusOr<std::string> Download(const RemoteDataset& dataset,
                                     const Transfer& transfer,
                                     const DownloadOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (options.out == "") return InvalidArgument("out: the path is empty");
  ABSL_ASSIGN_OR_RETURN(std::vector<std::string> mirrors,
                        ChooseMirrors(dataset, options));
  ABSL_ASSIGN_OR_RETURN(std::string folder, options.out
                                                ? ExpandHome(*options.out)
                                                : CachedFolder(dataset));
  for (const RemoteFile& file : dataset.files)
    ABSL_RETURN_IF_ERROR(
        DownloadFile(dataset, file, folder, mirrors, transfer, options));
  return folder;
}

absl::StatusOr<std::string> Download(std::string_view name,
                                     const Transfer& transfer,
                                     const DownloadOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const RemoteDataset* dataset,
                        RemoteDatasets().Find(name));
  return Download(*dataset, transfer, options);
}

}  // namespace headrace
