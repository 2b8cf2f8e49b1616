// From a model's folder and some photos to the model's input, with the bits of
// its Python preprocessing. A server would hand `batch.data` to its runtime;
// this saves it.
//
//   serve MODEL_FOLDER OUT.npy PHOTO...

#include <iostream>
#include <string>
#include <vector>

#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/transforms/preprocess.h"
#include "headrace/datasets/transforms/presets/pretrained.h"

namespace {

absl::Status Serve(const std::string& folder, const std::string& out,
                   const std::vector<headrace::ImageInput>& photos) {
  ABSL_ASSIGN_OR_RETURN(const headrace::Transform transform,
                        headrace::TransformFromPretrained(folder));
  ABSL_ASSIGN_OR_RETURN(const headrace::PreprocessedBatch batch,
                        headrace::PreprocessBatch(transform, photos));
  return headrace::WriteNpy(out, batch.data);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    std::cerr << "usage: serve MODEL_FOLDER OUT.npy PHOTO...\n";
    return 2;
  }
  std::vector<headrace::ImageInput>
      photos;  // A request's body would be ImageBytes.
  for (int i = 3; i < argc; ++i)
    photos.emplace_back(headrace::ImagePath{argv[i]});
  const absl::Status status = Serve(argv[1], argv[2], photos);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
