#include "headrace/core/stopwatch.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/progress.h"
#include "headrace/tools/cli/stream.h"

namespace headrace::cli {
namespace {

struct Flags : SourceFlags {
  double seconds = 2;

  void Declare(ParamList& list) {
    SourceFlags::Declare(list);
    list.Optional("seconds", seconds,
                  "How long to run, over as many epochs as that takes.")
        .Between(0, 1e6);
  }
};

absl::Status Run(const Flags& flags, Invocation& call) {
  const internal::Stopwatch opening;
  ABSL_ASSIGN_OR_RETURN(Stream stream,
                        Stream::Open(flags, call, Batching::kTraining));
  const double open_seconds = opening.Seconds();

  const internal::Stopwatch running;
  Progress progress(flags.limit.value_or(0));
  int64_t samples = 0;
  for (bool more = true; more;) {
    const int64_t before = samples;
    for (const absl::StatusOr<Batch>& batch : stream.loader) {
      ABSL_RETURN_IF_ERROR(batch.status());
      progress.Show(samples += batch->size());
      more = running.Seconds() < flags.seconds &&
             samples < flags.limit.value_or(samples + 1);
      if (!more) break;
    }
    if (samples == before)
      return DataLoss(call.operands[0], ": there are no samples to time");
  }
  const double seconds = running.Seconds();

  const LoaderStats stats = stream.loader.stats();
  call.report = {
      {"samples_per_second", static_cast<double>(samples) / seconds},
      {"samples", samples},
      {"seconds", seconds},
      {"batch_size", stream.loader.options().batch_size},
      {"threads", stats.threads},
      {"simd_target", ActiveSimdTarget()},
      {"open_seconds", open_seconds},
      {"read_seconds", stats.read_seconds},
      {"decode_seconds", stats.decode_seconds},
      {"transform_seconds", stats.transform_seconds},
      {"wait_seconds", stats.wait_seconds},
      {"limited_by", stats.limited_by},
  };
  stream.ReportBadSamples(call.report);
  return absl::OkStatus();
}

}  // namespace

Command BenchCommand() {
  return MakeSourceCommand<Flags, Run>(
      "bench", "Measures samples per second, and the time in each stage.",
      {"on_error", "max_errors", "channels_last", "prefetch", "read_threads",
       "collate", "pad_to_multiple", "views"});
}

}  // namespace headrace::cli
