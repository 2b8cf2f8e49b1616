// These turn image files into a model's input, with no dataset. Only the part
// of an image that the steps need is decoded. Any number of threads may call
// these at once, with one Transform.

#ifndef HEADRACE_DATASETS_TRANSFORMS_PREPROCESS_H_
#define HEADRACE_DATASETS_TRANSFORMS_PREPROCESS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/types/span.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/transforms/transform.h"

namespace headrace {

// A path, or a URL once EnableRemoteStorage() has been called.
struct ImagePath {
  std::string path;
};

// The bytes must outlive the call.
struct ImageBytes {
  std::string_view bytes;
};

// Pixels whose source says whether the last of 2 or 4 channels is alpha.
struct ImagePixels {
  Tensor pixels;
  bool has_alpha = false;
};

// A sample of a dataset whose only field is an image, such as a table's column.
// The dataset must outlive the call.
struct ImageSample {
  const Dataset* dataset = nullptr;
  int64_t index = 0;
};

// A tensor is [H,W,C] or [H,W], unless the options' layout says otherwise. An
// error stands for an input that could not be had, and fails in its place.
using ImageInput = std::variant<ImagePath, ImageBytes, Tensor, ImagePixels,
                                absl::Status, ImageSample>;

struct PreprocessOptions {
  ImageOptions image;
  std::optional<DType> dtype;  // None means the one that the steps leave.
  std::optional<AxisOrder> layout;
  // Input i of a batch has the index `key.index + i`.
  SampleKey key = kNoKey;
};

// Returns [C,H,W].
absl::StatusOr<Tensor> Preprocess(const Transform& transform,
                                  const ImageInput& input,
                                  const PreprocessOptions& options = {});

struct BatchOptions {
  // Contiguous and writable, with a row for each input. It decides the dtype,
  // and must not overlap an input.
  std::optional<Tensor> out;
  // Put zeros below and right of each result, up to the size of `out` or of the
  // largest.
  bool pad = false;
  // Give a row of zeros for an input that fails, and no error. If all fail,
  // an axis whose length would depend on the input has the length 0.
  bool tolerate_failures = false;
};

struct PreprocessedBatch {
  Tensor data;   // [inputs,C,H,W].
  Tensor sizes;  // int64 [inputs,2]: each result's height and width, or zeros
                 // if it failed.
  std::vector<absl::Status> statuses;
};

// Uses all threads. An error names each input that failed, and has the first
// one's code.
absl::StatusOr<PreprocessedBatch> PreprocessBatch(
    const Transform& transform, absl::Span<const ImageInput> inputs,
    const PreprocessOptions& options = {}, const BatchOptions& batch = {});

}  // namespace headrace

#endif  // HEADRACE_DATASETS_TRANSFORMS_PREPROCESS_H_
