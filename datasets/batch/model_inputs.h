#ifndef HEADRACE_DATASETS_BATCH_MODEL_INPUTS_H_
#define HEADRACE_DATASETS_BATCH_MODEL_INPUTS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/transforms/canvas/emitter.h"

namespace headrace {

// One of the tensors that a model's image processor gives.
struct ModelInput {
  std::string name;
  DType dtype = DType::kInt64;
  Shape shape;
  // If only shapes were asked for, it is empty but for counts, sizes and grids.
  Tensor tensor;
  // If the library gives a list for each group, their lengths. Zeros follow
  // them in the tensor.
  std::vector<int64_t> lengths;
};

namespace internal {

// Whether the first axis of the joined tensor is that of the groups.
constexpr bool IsGrouped(Join join) {
  return join == Join::kConcatenateGroups || join == Join::kStackGroups;
}

// Lays the emissions of some images out as one batch. The first input is
// pixel_values.
class InputJoiner {
 public:
  // `groups` has the count of images in each, and they add up to the images,
  // of which there is at least one.
  static absl::StatusOr<InputJoiner> Create(const Emitter& emitter,
                                            std::vector<Emission> images,
                                            std::vector<int64_t> groups);

  // Makes the tensors, and fills all but the places of the images' pixels.
  // These go in `pixel_memory`, unless its data is null.
  absl::Status Allocate(absl::Span<std::byte> pixel_memory = {});

  // Makes only the tensors that do not grow with an image.
  absl::Status WriteCounts() { return WriteFacts(/*only_small=*/true); }

  // Where this image's pixels go, after Allocate().
  const Tensor& PlaceOf(int64_t image) const { return places_[image]; }

  std::vector<ModelInput> Take() && { return std::move(inputs_); }

 private:
  // An input, as each image has it.
  struct Parts {
    Join join = Join::kStack;
    std::vector<Shape> shapes;
  };

  absl::Status WriteFacts(bool only_small);
  absl::Status Add(std::string name, DType dtype, Parts parts);
  absl::StatusOr<std::vector<Tensor>> AllocateInput(
      size_t input, absl::Span<std::byte> memory = {});

  const Emitter* emitter_ = nullptr;
  std::vector<Emission> images_;
  std::vector<int64_t> groups_;
  std::vector<ModelInput> inputs_;
  std::vector<Parts> parts_;  // One for each input.
  std::vector<Tensor> places_;
};

}  // namespace internal

}  // namespace headrace

#endif  // HEADRACE_DATASETS_BATCH_MODEL_INPUTS_H_
