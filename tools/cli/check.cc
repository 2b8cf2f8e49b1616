#include <limits>

#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/stream.h"

namespace headrace::cli {
namespace {

absl::Status Run(const SourceFlags& flags, Invocation& call) {
  call.loader_flags.emplace_back("on_error", NameOf(OnError::kSkip));
  call.loader_flags.emplace_back("max_errors",
                                 std::numeric_limits<int64_t>::max());
  ABSL_ASSIGN_OR_RETURN(Stream stream, Stream::Open(flags, call));
  int64_t good = 0;
  ABSL_RETURN_IF_ERROR(stream.ForEachBatch([&](const Batch& batch) {
    good += batch.size();
    return absl::OkStatus();
  }));
  const int64_t bad = std::ssize(stream.loader.stats().bad_samples);
  call.report = {{"count", good + bad}, {"good", good}, {"bad", bad}};
  const DatasetInfo& info = stream.dataset->info();
  if (good + bad < info.size)
    call.report.emplace_back("unchecked", info.size - good - bad);
  for (const auto& [key, text] : info.details) {
    if (key == "passed over") call.report.emplace_back("passed_over", text);
  }
  stream.ReportBadSamples(call.report);
  return bad == 0
             ? absl::OkStatus()
             : DataLoss(bad, " of ", good + bad, " samples cannot be read");
}

}  // namespace

Command CheckCommand() {
  return MakeSourceCommand<SourceFlags, Run>(
      "check",
      "Decodes every sample, and lists bad ones and files passed over.", {});
}

}  // namespace headrace::cli
