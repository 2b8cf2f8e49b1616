// Fetches a known dataset.
//
//   ABSL_ASSIGN_OR_RETURN(const std::string folder,
//                         Download("mnist", CurlTransfer));
//   ABSL_ASSIGN_OR_RETURN(const DatasetPtr train, OpenMnist(folder));
//
// A file gets its name only once its checksum is right. Until then it is a
// hidden ".part" file, which the next try or the next run resumes. A file that
// is already there is verified, and fetched again if it is wrong. Processes and
// threads may ask for the same dataset at once.

#ifndef HEADRACE_DATASETS_DOWNLOAD_DOWNLOAD_H_
#define HEADRACE_DATASETS_DOWNLOAD_DOWNLOAD_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/core/params.h"
#include "headrace/datasets/download/catalog.h"
#include "headrace/datasets/storage/http/transfer.h"

namespace headrace {

struct DownloadProgress {
  std::string_view file;
  int64_t done = 0;
  int64_t total = 0;  // 0 while it is not known.
};

struct DownloadOptions {
  std::optional<std::string> out;
  std::optional<std::string> mirror;
  double timeout = 30;
  int retries = 3;

  // The most seconds before the first retry. Each further one doubles that.
  double retry_delay = 0.5;

  // Called often, also while waiting. An error from it ends the download.
  std::function<absl::Status(const DownloadProgress&)> progress;

  double min_speed = 10'000;

  void Declare(ParamList& list) {
    list.Optional("out", out,
                  "The folder for the files. None means the dataset's folder "
                  "in the cache.")
        .Path();
    list.Optional(
        "mirror", mirror,
        "URLs to use instead of the built-in ones, separated by commas. Each "
        "holds the files, directly or in a folder of the dataset's name. None "
        "means HEADRACE_MIRROR, if that is set.");
    list.Optional("timeout", timeout,
                  "The seconds to wait for a connection, or for more bytes.")
        .Between(0.01, 86400);
    list.Optional(
            "retries", retries,
            "Further tries of one URL that bring nothing new, before the next.")
        .Between(0, 100);
    list.Optional("min_speed", min_speed,
                  "A mirror that sends fewer bytes a second than this, for "
                  "`timeout` seconds, is left for the next.")
        .AtLeast(0);
  }
};

// Returns the folder. If every mirror fails, the error gives the reason for
// each, and says where to put which files by hand.
absl::StatusOr<std::string> Download(std::string_view name,
                                     const Transfer& transfer,
                                     const DownloadOptions& options = {});
absl::StatusOr<std::string> Download(const RemoteDataset& dataset,
                                     const Transfer& transfer,
                                     const DownloadOptions& options = {});

}  // namespace headrace

#endif  // HEADRACE_DATASETS_DOWNLOAD_DOWNLOAD_H_
