#include "headrace/tools/cli/stream.h"

#include <algorithm>
#include <utility>

#include "headrace/core/threads.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tools/cli/progress.h"

namespace headrace::cli {

void SourceFlags::Declare(ParamList& list) {
  list.Optional(
      "mode", mode,
      "The split to read. None means train, for a kind that has splits.");
  list.Optional("transform", transform,
                "Steps applied to each sample, as one line of text.");
  DeclareDType(list, dtype);
  list.Optional("batch_size", batch_size,
                "Samples in a batch. None lets the command choose.")
      .Between(1, 1 << 30);
  list.Optional("shuffle", shuffle, "Visit the samples in a random order.");
  list.Optional("seed", seed, "Decides the order and every random step.");
  list.Optional("threads", threads, "None means one per CPU.")
      .Between(1, kMaxThreads);
  list.Optional("channels_last", channels_last, "Give images as [N,H,W,C].");
  list.Optional("on_error", on_error,
                "What becomes of a sample that cannot be read.");
  list.Optional("max_errors", max_errors,
                "More bad samples than this stop the command.")
      .AtLeast(0);
  list.Optional("limit", limit, "Stop after this many samples.").AtLeast(1);
}

absl::StatusOr<Stream> Stream::Open(const SourceFlags& flags,
                                    const Invocation& call,
                                    int64_t default_batch_size) {
  // Before the dataset, which may take seconds to open.
  ABSL_ASSIGN_OR_RETURN(const Transform transform,
                        Transform::Parse(flags.transform));
  if (flags.threads) ABSL_RETURN_IF_ERROR(SetNumThreads(*flags.threads));
  Args args = call.settings;
  if (flags.mode) args.emplace_back("mode", NameOf(*flags.mode));
  if (flags.dtype) args.emplace_back("dtype", NameOf(*flags.dtype));
  ABSL_ASSIGN_OR_RETURN(DatasetPtr dataset, OpenSource(call.operands[0], args));

  if (default_batch_size == kAnyShapes) {
    const Shape& shape = dataset->info().sample_shape;
    const bool singly = std::ranges::count(shape, kVaries) != 0;
    default_batch_size =
        singly ? 1
               : std::clamp<int64_t>(
                     (1 << 20) / std::max<int64_t>(ElementCount(shape), 1), 1,
                     256);
    if (transform.mixes_samples()) default_batch_size = 64;
  }
  LoaderOptions options = {
      .transform = flags.transform,
      .batch_size = flags.batch_size.value_or(default_batch_size),
      .shuffle = flags.shuffle,
      .seed = flags.seed,
      .on_error = flags.on_error,
      .max_errors = flags.max_errors,
      .channels_last = flags.channels_last};
  if (options.batch_size == 1)
    options.prefetch = std::min(options.read_threads + 2 * NumThreads(), 1024);
  ABSL_ASSIGN_OR_RETURN(Loader loader,
                        Loader::Create(dataset, std::move(options)));
  const int64_t count =
      std::min(dataset->size(), flags.limit.value_or(dataset->size()));
  return Stream{std::move(dataset), std::move(loader), count};
}

absl::Status Stream::ForEachBatch(
    absl::FunctionRef<absl::Status(const Batch&)> use) {
  Progress progress(count);
  int64_t done = 0;
  for (const absl::StatusOr<Batch>& next : loader) {
    ABSL_ASSIGN_OR_RETURN(Batch batch, next);
    const int64_t rows = std::min(batch.size(), count - done);
    for (Tensor* tensor :
         {&batch.data, &batch.labels, &batch.indices, &batch.valid})
      *tensor = tensor->Slice(0, 0, rows);
    ABSL_RETURN_IF_ERROR(use(batch));
    progress.Show(done += rows);
    if (done == count) break;
  }
  return absl::OkStatus();
}

void Stream::ReportBadSamples(Report& report) const {
  Value::List rows;
  for (const BadSample& bad : loader.stats().bad_samples)
    rows.push_back(Report{{"index", bad.index}, {"error", bad.message}});
  report.emplace_back("bad_samples", std::move(rows));
}

}  // namespace headrace::cli
