#ifndef HEADRACE_DATASETS_CODECS_IMAGE_PNG_WRITER_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_PNG_WRITER_H_

#include <string>

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"

namespace headrace {

// The bytes of a PNG file. `hwc` is a uint8 image of any strides, not empty,
// with 1 or 3 channels.
absl::StatusOr<std::string> EncodePng(const Tensor& hwc);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_PNG_WRITER_H_
