// Loads the photos in FOLDER/classes, then those in FOLDER/shard.tar.gz.

#include "headrace/datasets/readers/photos/photos.h"

#include <cstdio>
#include <string>

#include "headrace/datasets/loader/loader.h"

namespace {

absl::Status PrintBatches(const absl::StatusOr<headrace::DatasetPtr>& dataset) {
  ABSL_RETURN_IF_ERROR(dataset.status());
  ABSL_ASSIGN_OR_RETURN(
      headrace::Loader loader,
      headrace::Loader::Create(
          *dataset,
          {.transform = "resize(size=64) | center_crop(size=32) | to_tensor()",
           .batch_size = 8}));
  for (const absl::StatusOr<headrace::Batch>& batch : loader) {
    ABSL_RETURN_IF_ERROR(batch.status());
    std::printf("%s, last label %s\n", headrace::Describe(batch->data).c_str(),
                std::to_string(batch->labels.values<int64_t>().back()).c_str());
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string folder = argc > 1 ? argv[1] : ".";
  absl::Status status =
      PrintBatches(headrace::OpenImageFolder(folder + "/classes"));
  status.Update(
      PrintBatches(headrace::OpenTarShards(folder + "/shard.tar.gz")));
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
