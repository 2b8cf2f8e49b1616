#include <filesystem>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/tools/cli/commands.h"
#include "headrace/tools/cli/interrupt.h"
#include "headrace/tools/cli/stream.h"

namespace headrace::cli {
namespace {

namespace fs = std::filesystem;

struct Flags : SourceFlags {
  std::string out;

  void Declare(ParamList& list) {
    list.Required(
        "out", out,
        "The folder for data.npy and labels.npy. It is made if need be.");
    SourceFlags::Declare(list);
  }
};

// A .npy file that grows by rows. Its header is rewritten at the end, with the
// row count.
struct GrowingArray {
  absl::Status Append(const Tensor& rows) {
    if (shape.empty()) {
      dtype = rows.dtype();
      shape = rows.shape();
      shape[0] = 0;
      ABSL_RETURN_IF_ERROR(WriteHeader());
    }
    shape[0] += rows.shape()[0];
    return file.Write(AsText(rows));
  }

  bool Fits(const Tensor& rows) const {
    return shape.empty() ||
           Dims(shape).subspan(1) == Dims(rows.shape()).subspan(1);
  }

  absl::Status WriteHeader() {
    ABSL_ASSIGN_OR_RETURN(const std::string header, NpyHeader(dtype, shape));
    return file.WriteAt(0, header);
  }

  OutputFile file;
  DType dtype = DType::kFloat32;
  Shape shape;
};

absl::Status Write(Stream& stream, const fs::path& folder, Report& report) {
  ABSL_ASSIGN_OR_RETURN(OutputFile data_file,
                        OutputFile::Create(folder / "data.npy"));
  ABSL_ASSIGN_OR_RETURN(OutputFile labels_file,
                        OutputFile::Create(folder / "labels.npy"));
  GrowingArray data = {std::move(data_file)};
  GrowingArray labels = {std::move(labels_file)};
  int64_t first = 0;
  ABSL_RETURN_IF_ERROR(
      stream.ForEachBatch([&](const Batch& batch) -> absl::Status {
        const int64_t index = batch.indices.values<int64_t>()[0];
        if (data.shape.empty()) first = index;
        if (!data.Fits(batch.data)) {
          return InvalidArgument(
              "samples differ in shape: ", stream.dataset->SampleName(first),
              " is ", FormatShape(Dims(data.shape).subspan(1)), ", but ",
              stream.dataset->SampleName(index), " is ",
              FormatShape(batch.data.Row(0).shape()),
              ". Add a resize or a crop to the transform");
        }
        ABSL_RETURN_IF_ERROR(data.Append(batch.data));
        return labels.Append(batch.labels);
      }));
  if (data.shape.empty()) return DataLoss("there are no samples to export");

  // Sync both files to disk before either replaces an earlier export.
  for (GrowingArray* array : {&data, &labels}) {
    ABSL_RETURN_IF_ERROR(array->WriteHeader());
    ABSL_RETURN_IF_ERROR(array->file.Finish());
  }
  ABSL_RETURN_IF_ERROR(data.file.Commit());
  ABSL_RETURN_IF_ERROR(labels.file.Commit());
  report = {{"count", data.shape[0]},
            {"data", (folder / "data.npy").string()},
            {"shape", ListOf(data.shape)},
            {"dtype", NameOf(data.dtype)},
            {"labels", (folder / "labels.npy").string()},
            {"labels_shape", ListOf(labels.shape)},
            {"labels_dtype", NameOf(labels.dtype)}};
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
      "Writes the samples, after the transform, as data.npy and labels.npy.",
      {"on_error", "max_errors", "channels_last"});
}

}  // namespace headrace::cli
