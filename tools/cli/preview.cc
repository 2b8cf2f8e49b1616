#include "headrace/datasets/preview/preview.h"

#include <string>
#include <vector>

#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/picture_name.h"
#include "headrace/tools/cli/stream.h"

namespace headrace::cli {
namespace {

struct Flags : SourceFlags {
  std::string out;

  Flags() { limit = 64; }

  void Declare(ParamList& list) {
    list.Required("out", out, "The PNG file to write.");
    SourceFlags::Declare(list);
  }
};

absl::Status Run(const Flags& flags, Invocation& call) {
  ABSL_RETURN_IF_ERROR(CheckPictureName("--out", flags.out, ".png"));
  ABSL_ASSIGN_OR_RETURN(Stream stream, Stream::Open(flags, call));
  std::vector<Tensor> batches;
  int64_t count = 0;
  ABSL_RETURN_IF_ERROR(stream.ForEachBatch([&](const Batch& batch) {
    if (batch.data.rank() != 4) {
      return InvalidArgument("a preview needs images, not samples of shape ",
                             FormatShape(batch.data.Row(0).shape()));
    }
    batches.push_back(batch.data);
    count += batch.size();
    return absl::OkStatus();
  }));
  ABSL_RETURN_IF_ERROR(WritePreview(flags.out, batches));
  call.report = {{"out", flags.out}, {"count", count}};
  stream.ReportBadSamples(call.report);
  return absl::OkStatus();
}

}  // namespace

Command PreviewCommand() {
  return MakeSourceCommand<Flags, Run>(
      "preview", "Draws a grid of samples, after the transform.",
      {"on_error", "max_errors"});
}

}  // namespace headrace::cli
