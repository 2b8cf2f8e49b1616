#include <filesystem>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/field_files.h"
#include "headrace/tools/cli/interrupt.h"
#include "headrace/tools/cli/stream.h"

namespace headrace::cli {
namespace {

namespace fs = std::filesystem;

struct Flags : SourceFlags {
  std::string out;

  void Declare(ParamList& list) {
    list.Required("out", out,
                  "The folder for the files. It is made if need be.");
    SourceFlags::Declare(list);
  }
};

absl::Status Write(Stream& stream, const fs::path& folder, Report& report) {
  std::vector<FieldFiles> fields;
  int64_t first = 0, count = 0;
  ABSL_RETURN_IF_ERROR(
      stream.ForEachBatch([&](const Batch& batch) -> absl::Status {
        const int64_t index = batch.indices.values<int64_t>()[0];
        if (count == 0) first = index;
        count += batch.size();
        for (size_t i = 0; i < batch.fields.size(); ++i) {
          const BatchField& field = batch.fields[i];
          if (i == fields.size()) {
            ABSL_ASSIGN_OR_RETURN(FieldFiles files,
                                  FieldFiles::Create(folder, field));
            fields.push_back(std::move(files));
          }
          if (!fields[i].Fits(field)) {
            return InvalidArgument(
                "samples differ in shape",
                i == 0 ? "" : " in the field " + Quoted(field.info.name), ": ",
                stream.dataset->SampleName(first), " is ",
                FormatShape(fields[i].entry_shape()), ", but ",
                stream.dataset->SampleName(index), " is ",
                FormatShape(field.Row(0).shape()),
                ". Add a resize or a crop to the transform");
          }
          ABSL_RETURN_IF_ERROR(fields[i].Append(field));
        }
        return absl::OkStatus();
      }));
  if (count == 0) return DataLoss("there are no samples to export");

  // Sync all files to disk before any replaces an earlier export.
  for (FieldFiles& files : fields) ABSL_RETURN_IF_ERROR(files.Finish());
  for (FieldFiles& files : fields) ABSL_RETURN_IF_ERROR(files.Commit());
  Value::List described;
  for (const FieldFiles& files : fields) described.push_back(files.Describe());
  report = {{"count", count}, {"files", std::move(described)}};
  stream.ReportBadSamples(report);
  return absl::OkStatus();
}

absl::Status Run(const Flags& flags, Invocation& call) {
  if (flags.out.empty()) return InvalidArgument("out is empty");
  ABSL_ASSIGN_OR_RETURN(Stream stream, Stream::Open(flags, call));
  const std::string out = ExpandHome(flags.out);
  const DeferredInterrupt interrupt;

  std::error_code ignored;
  std::vector<fs::path> new_folders;  // Deepest first.
  for (fs::path path = out;
       fs::symlink_status(path, ignored).type() == fs::file_type::not_found &&
       !path.empty();
       path = path.parent_path()) {
    new_folders.push_back(path);
  }
  absl::Cleanup remove_new_folders = [&] {
    for (const fs::path& path : new_folders) fs::remove(path, ignored);
  };
  ABSL_RETURN_IF_ERROR(MakeFolder(out));
  ABSL_RETURN_IF_ERROR(Write(stream, out, call.report));
  std::move(remove_new_folders).Cancel();
  return absl::OkStatus();
}

}  // namespace

Command ExportCommand() {
  return MakeSourceCommand<Flags, Run>(
      "export",
      "Writes the samples, after the transform, as data.npy and labels.npy, or "
      "as a file for each named field.",
      {"on_error", "max_errors", "channels_last"});
}

}  // namespace headrace::cli
