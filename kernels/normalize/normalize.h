#ifndef HEADRACE_KERNELS_NORMALIZE_NORMALIZE_H_
#define HEADRACE_KERNELS_NORMALIZE_NORMALIZE_H_

#include <optional>
#include <vector>

#include "headrace/core/operator.h"
#include "headrace/core/params.h"
#include "headrace/core/tensor.h"

namespace headrace {

enum class ImageLayout { kNHWC, kNCHW, kHWC, kCHW };

constexpr auto EnumNames(ImageLayout) {
  return std::to_array<EnumName<ImageLayout>>({{ImageLayout::kNHWC, "NHWC"},
                                               {ImageLayout::kNCHW, "NCHW"},
                                               {ImageLayout::kHWC, "HWC"},
                                               {ImageLayout::kCHW, "CHW"}});
}

struct NormalizeParams {
  std::vector<double> mean;
  std::vector<double> std;
  double scale = 255;
  ImageLayout layout = ImageLayout::kNHWC;
  std::optional<DType> dtype;

  void Declare(ParamList& list) {
    list.Required("mean", mean,
                  "Subtracted after scaling: one value, or one per channel.");
    list.Required("std", std, "Divides last: one value, or one per channel.");
    list.Optional("scale", scale, "Divides first.");
    list.Optional("layout", layout, "The input's axes.");
    list.Optional("dtype", dtype,
                  "The result's float dtype. None means float64 for float64 "
                  "input, and otherwise float32.");
  }
};

// (x / scale - mean) / std, contiguous and channels first: [N,C,H,W] or
// [C,H,W].
//
// It computes in float32, or in float64 if that is the result's dtype. The
// input and the constants are first rounded to that type, and so is each
// operation, so the bits are NumPy's. The input is of any real dtype and
// strides. A batch layout also accepts a single image, if `mean` has one value
// for each of its channels.
absl::StatusOr<Tensor> Normalize(const Tensor& input,
                                 const NormalizeParams& params);
absl::Status NormalizeInto(const Tensor& input, const NormalizeParams& params,
                           const Tensor& out);

Operator NormalizeOperator();

}  // namespace headrace

#endif  // HEADRACE_KERNELS_NORMALIZE_NORMALIZE_H_
