#include "headrace/datasets/download/download.h"

#include <optional>
#include <string>
#include <utility>

#include "headrace/datasets/download/curl_transfer.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/progress.h"

namespace headrace::cli {
namespace {

absl::Status Run(const DownloadOptions& flags, Invocation& call) {
  ABSL_ASSIGN_OR_RETURN(const RemoteDataset* dataset,
                        RemoteDatasets().Find(call.operands[0]));

  std::optional<Progress> line;
  DownloadProgress shown;
  DownloadOptions options = flags;
  options.progress = [&](const DownloadProgress& now) {
    if (now.file != shown.file || now.total != shown.total)
      line.emplace(now.total / 1000, absl::StrCat("kB of ", now.file));
    shown = now;
    line->Show(now.done / 1000);
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(const std::string folder,
                        Download(*dataset, CurlTransfer, options));

  Value::List files;
  for (const RemoteFile& file : dataset->files)
    files.push_back(Report{{"name", file.name}, {"checksum", file.checksum}});
  call.report = {
      {"name", dataset->name}, {"folder", folder}, {"files", std::move(files)}};
  return absl::OkStatus();
}

}  // namespace

Command DownloadCommand() {
  return MakeCommand<DownloadOptions, Run>(
      {"download", "NAME", "Fetches a known dataset and verifies it.", 1, 1});
}

}  // namespace headrace::cli
