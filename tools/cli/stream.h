// What the commands that read a SOURCE share.

#ifndef HEADRACE_TOOLS_CLI_STREAM_H_
#define HEADRACE_TOOLS_CLI_STREAM_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/readers/reader.h"
#include "headrace/tools/cli/command.h"

namespace headrace::cli {

struct SourceFlags {
  std::optional<Split> mode;
  std::string transform;
  std::optional<DType> dtype;
  std::optional<int64_t> batch_size;
  bool shuffle = false;
  uint64_t seed = 0;
  std::optional<int> threads;
  bool channels_last = false;
  OnError on_error = OnError::kRaise;
  int64_t max_errors = LoaderOptions().max_errors;
  std::optional<int64_t> limit;

  void Declare(ParamList& list);
};

constexpr Command::Usage SourceUsage(AsciiText name, AsciiText summary) {
  return {name, "SOURCE", summary, 1, 1, true};
}

// The source in the first operand, and a loader on it.
struct Stream {
  static absl::StatusOr<Stream> Open(const SourceFlags& flags,
                                     const Invocation& call,
                                     int64_t default_batch_size);

  // One pass, cut short at the limit, with progress.
  absl::Status ForEachBatch(absl::FunctionRef<absl::Status(const Batch&)> use);

  // Adds a table of the samples that were skipped or replaced.
  void ReportBadSamples(Report& report) const;

  DatasetPtr dataset;
  Loader loader;
  int64_t count;  // The most samples in a pass.
};

// For Stream::Open: batches of one if samples differ in shape, and otherwise
// batches of a few megabytes.
inline constexpr int64_t kAnyShapes = 0;

}  // namespace headrace::cli

#endif  // HEADRACE_TOOLS_CLI_STREAM_H_
