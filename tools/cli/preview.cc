#include "headrace/datasets/preview/preview.h"

#include <string>
#include <utility>
#include <vector>

#include "headrace/datasets/codecs/image/png_writer.h"
#include "headrace/datasets/storage/output_file.h"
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
  std::vector<std::vector<FieldValue>> samples;
  Value::List texts;
  ABSL_RETURN_IF_ERROR(stream.ForEachBatch([&](const Batch& batch) {
    if (batch.data.rank() != 4) {
      return InvalidArgument("a preview needs images, not samples of shape ",
                             FormatShape(Dims(batch.data.shape()).subspan(1)));
    }
    for (int64_t row = 0; row < batch.size(); ++row) {
      for (const FieldValue& field : samples.emplace_back(batch.Row(row))) {
        for (const std::string& text : field.texts) {
          texts.push_back(Report{{"sample", samples.size() - 1},
                                 {"field", field.info.name},
                                 {"text", text}});
        }
      }
    }
    return absl::OkStatus();
  }));
  ABSL_ASSIGN_OR_RETURN(const Tensor grid, MakeGridOfFields(samples));
  ABSL_ASSIGN_OR_RETURN(const std::string png, EncodePng(grid));
  ABSL_RETURN_IF_ERROR(WriteFile(flags.out, png));
  call.report = {{"out", flags.out}, {"count", samples.size()}};
  if (!texts.empty()) call.report.emplace_back("texts", std::move(texts));
  stream.ReportBadSamples(call.report);
  return absl::OkStatus();
}

}  // namespace

Command PreviewCommand() {
  return MakeSourceCommand<Flags, Run>(
      "preview",
      "Draws a grid of samples after the transform, with any masks, boxes and "
      "keypoints.",
      {"on_error", "max_errors"});
}

}  // namespace headrace::cli
