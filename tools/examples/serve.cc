// From a model's folder and some photos to the model's input, with the bits of
// its Python preprocessing. A server would hand all the outputs to its
// runtime; this saves the pixels.
//
//   serve MODEL_FOLDER OUT.npy PHOTO...

#include <iostream>
#include <string>
#include <vector>

#include "headrace/datasets/codecs/npy/npy.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/datasets/transforms/process.h"

namespace {

absl::Status Serve(const std::string& folder, const std::string& out,
                   const std::vector<headrace::ImageInput>& photos) {
  ABSL_ASSIGN_OR_RETURN(const headrace::Transform transform,
                        headrace::TransformFromPretrained(folder));
  ABSL_ASSIGN_OR_RETURN(const headrace::ModelInputs inputs,
                        headrace::Process(transform, photos));
  return headrace::WriteNpy(out, inputs.Find("pixel_values")->tensor);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    std::cerr << "usage: serve MODEL_FOLDER OUT.npy PHOTO...\n";
    return 2;
  }
  // A request's body would be ImageBytes.
  std::vector<headrace::ImageInput> photos;
  for (int i = 3; i < argc; ++i)
    photos.emplace_back(headrace::ImagePath{argv[i]});
  const absl::Status status = Serve(argv[1], argv[2], photos);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
