#include "headrace/tools/cli/stream.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "headrace/core/interrupt.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/readers/source.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tools/cli/progress.h"

namespace headrace::cli {
namespace {

constexpr std::string_view kCommonLoaderFlags[] = {
    "transform", "batch_size", "shuffle", "seed", "threads"};

int64_t ChooseBatchSize(Batching batching, const DatasetInfo& info,
                        const Transform& transform) {
  const Shape& sample_shape = info.sample_shape;
  bool varies = false;
  for (const FieldInfo& field : info.fields)
    varies |= field.role != Role::kText &&
              std::ranges::count(field.shape, kVaries) != 0;
  if (batching == Batching::kTraining)
    return varies && transform.ToString().empty() ? 1 : 256;
  if (transform.mixes_samples()) return 64;
  if (varies) return 1;
  return std::clamp<int64_t>(
      (1 << 20) / std::max<int64_t>(ElementCount(sample_shape), 1), 1, 256);
}

void KeepFirstRows(Batch& batch, int64_t rows) {
  const auto cut = [](Tensor& tensor, int64_t count) {
    if (tensor.shape()[0] > count) tensor = tensor.Slice(0, 0, count);
  };
  for (Tensor* tensor : {&batch.data, &batch.labels, &batch.indices,
                         &batch.valid, &batch.sizes, &batch.original_sizes})
    cut(*tensor, rows);
  for (BatchField& field : batch.fields) {
    cut(field.values, field.is_list() ? field.offsets[rows] : rows);
    if (!field.is_list()) continue;
    field.offsets.resize(rows + 1);
    if (field.info.role == Role::kText) field.texts.resize(field.offsets[rows]);
    if (field.info.role != Role::kText) field.shapes.resize(rows);
  }
}

}  // namespace

void SourceFlags::Declare(ParamList& list) {
  DeclareMode(list, mode);
  DeclareDType(list, dtype);
  list.Optional("limit", limit, "Stop after this many samples.").AtLeast(1);
}

std::vector<ParamDoc> LoaderFlags(absl::Span<const std::string_view> more) {
  std::vector<ParamDoc> flags = DescribeParams<LoaderOptions>();
  std::erase_if(flags, [&](const ParamDoc& flag) {
    return std::ranges::count(kCommonLoaderFlags, flag.name) == 0 &&
           std::ranges::count(more, flag.name) == 0;
  });
  for (ParamDoc& flag : flags) {
    if (flag.name == "threads")
      flag.help = "None means this process's share of the CPUs.";
    if (flag.name != "batch_size") continue;
    flag.default_value = {};
    flag.help = "Samples in a batch. By default the command chooses.";
  }
  return flags;
}

absl::StatusOr<Stream> Stream::Open(const SourceFlags& flags,
                                    const Invocation& call, Batching batching) {
  // Check the options first, because the dataset may take seconds to open.
  ABSL_ASSIGN_OR_RETURN(LoaderOptions options,
                        ParseParams<LoaderOptions>(call.loader_flags));
  ABSL_ASSIGN_OR_RETURN(const Transform transform,
                        Transform::Parse(options.transform));
  if (options.threads) ABSL_RETURN_IF_ERROR(SetNumThreads(*options.threads));
  Args args = call.settings;
  if (flags.mode) args.emplace_back("mode", NameOf(*flags.mode));
  if (flags.dtype) args.emplace_back("dtype", NameOf(*flags.dtype));
  ABSL_ASSIGN_OR_RETURN(DatasetPtr dataset, OpenSource(call.operands[0], args));

  const auto given = [&](std::string_view name) {
    return std::ranges::count(call.loader_flags, name,
                              &Args::value_type::first) != 0;
  };
  if (!given("batch_size")) {
    options.batch_size = ChooseBatchSize(batching, dataset->info(), transform);
  }
  if (options.batch_size == 1 && !given("prefetch")) {
    options.prefetch =
        std::min(options.read_threads.value_or(32) + 2 * NumThreads(), 1024);
  }
  options.makes_model_inputs = false;
  options.world_size = 1;  // A command reads everything, under a launcher too.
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
  ABSL_RETURN_IF_ERROR(loader.StartPass());
  while (done < count) {
    do {
      ABSL_RETURN_IF_ERROR(internal::InterruptScope::Check());
    } while (!loader.WaitFor(std::chrono::milliseconds(50)));
    ABSL_ASSIGN_OR_RETURN(std::optional<Batch> next, loader.Next());
    if (!next) break;
    Batch& batch = *next;
    const int64_t rows = std::min(batch.size(), count - done);
    if (rows < batch.size()) KeepFirstRows(batch, rows);
    ABSL_RETURN_IF_ERROR(use(batch));
    progress.Show(done += rows);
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
