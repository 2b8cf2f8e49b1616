#ifndef HEADRACE_DATASETS_SOURCES_MASK_FILE_H_
#define HEADRACE_DATASETS_SOURCES_MASK_FILE_H_

#include <cstdint>
#include <string>

#include "headrace/datasets/dataset.h"
#include "headrace/datasets/sources/mask_converter.h"

namespace headrace::internal {

// Fails if `file` is an image that `converter` refuses for its lossy format.
// Any other fault is left to OpenMaskFile().
absl::Status CheckMaskFormat(const Tensor& file, const MaskConverter& converter,
                             int64_t max_pixels);

// Puts the ids that an image file stores in `slot`. `file` and `converter` must
// outlive the sample. Errors, now and later, start with `name`.
absl::Status OpenMaskFile(const Tensor& file, const MaskConverter& converter,
                          int64_t max_pixels, std::string name,
                          SampleSlot& slot, bool exif_orientation = false);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_MASK_FILE_H_
