// What the commands that read a SOURCE share.

#ifndef HEADRACE_TOOLS_CLI_STREAM_H_
#define HEADRACE_TOOLS_CLI_STREAM_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/reader.h"
#include "headrace/tools/cli/command.h"

namespace headrace::cli {

struct SourceFlags {
  std::optional<Split> mode;
  std::optional<DType> dtype;
  std::optional<int64_t> limit;

  void Declare(ParamList& list);
};

// The loader's options that every such command offers, and those in `more`.
std::vector<ParamDoc> LoaderFlags(absl::Span<const std::string_view> more);

template <class Flags, absl::Status (*kRun)(const Flags&, Invocation&)>
Command MakeSourceCommand(AsciiText name, AsciiText summary,
                          absl::Span<const std::string_view> loader_flags) {
  Command command =
      MakeCommand<Flags, kRun>({name, "SOURCE", summary, 1, 1, true});
  command.loader_flags = LoaderFlags(loader_flags);
  return command;
}

// How to batch without --batch-size.
enum class Batching {
  // One sample at a time if the stored shapes differ, else batches of a few
  // megabytes.
  kAnyShapes,
  // 256 samples, or one if the stored shapes differ and there is no transform
  // to even them out.
  kTraining,
};

// The source in the first operand, and a loader on it.
struct Stream {
  static absl::StatusOr<Stream> Open(const SourceFlags& flags,
                                     const Invocation& call,
                                     Batching batching = Batching::kAnyShapes);

  // Makes one pass, which stops at --limit, and shows its progress.
  absl::Status ForEachBatch(absl::FunctionRef<absl::Status(const Batch&)> use);

  // Adds a table of the samples that were skipped or replaced.
  void ReportBadSamples(Report& report) const;

  DatasetPtr dataset;
  Loader loader;
  int64_t count;  // The most samples in a pass.
};

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_STREAM_H_
