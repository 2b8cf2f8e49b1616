// A progressive JPEG. Each scan is read only as far as the region's last row,
// and only the region's coefficients are kept.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PROGRESSIVE_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PROGRESSIVE_H_

#include <memory>
#include <string_view>

#include "headrace/datasets/codecs/image/fast_jpeg/planes.h"

namespace headrace::internal {

// Reads every scan, into `scratch`. Gives null if the file is unusual. It must
// have no restart interval.
absl::StatusOr<std::unique_ptr<Bands>> OpenProgressive(const JpegFrame& jpeg,
                                                       std::string_view file,
                                                       const Region& region,
                                                       Scratch& scratch);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PROGRESSIVE_H_
