// Loads Fashion-MNIST from a folder, then a dataset of its own through a step
// of its own.

#include <cstdio>
#include <cstring>
#include <memory>
#include <string>

#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/readers/mnist.h"
#include "headrace/datasets/transforms/step.h"
#include "headrace/datasets/transforms/transform.h"

namespace {

using headrace::Batch;
using headrace::DType;
using headrace::Loader;
using headrace::Role;

absl::Status LoadFashion(const std::string& folder) {
  ABSL_ASSIGN_OR_RETURN(const auto dataset, headrace::OpenFashionMnist(folder));
  ABSL_ASSIGN_OR_RETURN(
      Loader loader,
      Loader::Create(dataset,
                     {.transform = "random_horizontal_flip() | to_tensor()",
                      .batch_size = 64,
                      .shuffle = true}));
  int64_t samples = 0;
  for (const absl::StatusOr<Batch>& batch : loader) {
    ABSL_RETURN_IF_ERROR(batch.status());
    samples += batch->size();  // batch->data is float32 [64,1,28,28].
  }
  std::printf("%s samples\n", std::to_string(samples).c_str());
  return absl::OkStatus();
}

// Image i is 4 by 4, and all its pixels are i.
class Greys : public headrace::Dataset {
 public:
  Greys()
      : Dataset({.kind = "greys",
                 .size = 3,
                 .fields = {{"image", Role::kImage, DType::kUInt8, {1, 4, 4}},
                            {"label", Role::kArray, DType::kInt64}}}) {}

  absl::Status Read(int64_t index, headrace::SampleSlot& slot) const override {
    ABSL_ASSIGN_OR_RETURN(std::byte * pixels,
                          slot.Allocate({DType::kUInt8, 3, {1, 4, 4}}));
    std::memset(pixels, static_cast<int>(index), 16);
    slot.field(1).SetInteger(index);
    return absl::OkStatus();
  }
};

struct TopHalf {
  static constexpr headrace::AsciiText kName = "top_half";
  static constexpr headrace::AsciiText kSummary = "Keeps the upper half.";

  absl::Status Apply(headrace::Canvas& canvas) const {
    return canvas.Crop({0, 0, canvas.height() / 2, canvas.width()});
  }
};

absl::Status LoadGreys() {
  ABSL_RETURN_IF_ERROR(
      headrace::Steps().Add(headrace::MakeStepType<TopHalf>()));
  ABSL_ASSIGN_OR_RETURN(
      Loader loader,
      Loader::Create(std::make_shared<Greys>(),
                     {.transform = "top_half()", .batch_size = 3}));
  for (const absl::StatusOr<Batch>& batch : loader) {
    ABSL_RETURN_IF_ERROR(batch.status());
    std::printf("%s ending in %g\n", headrace::Describe(batch->data).c_str(),
                batch->data.values<float>().back());
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  absl::Status status = LoadFashion(argc > 1 ? argv[1] : ".");
  status.Update(LoadGreys());
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
}
